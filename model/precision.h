// Type inference for numbers: which need extended precision, and which a float32 serves.
//
// It looks only at the scenario's text, never at a param's value, so every run of one model makes
// the same choices. They decide results, so both engines take them from here.
#pragma once

#include <unordered_map>

#include "model/model.h"

namespace droves {

/// The kinds of the current agent and of `other`. Either may be anything if it is not read.
struct SubjectKinds {
  KindId self = 0;
  KindId other = 0;
};

/// Infers types on demand, and caches them.
class Precision {
 public:
  explicit Precision(const Model& model) : model_(model) {}

  NumberType type_of(ExprId id, SubjectKinds kinds);
  bool is_extended(ExprId id, SubjectKinds kinds) { return type_of(id, kinds).extended; }
  /// Whether even the float32 value of an operation depends on the low parts of its arguments, as
  /// a difference, a remainder or a comparison of large numbers does.
  bool reads_low_parts(ExprId id, SubjectKinds kinds);
  /// Whether some member's value is extended.
  bool has_extended_terms(const Aggregate& aggregate);

 private:
  struct Entry {
    NumberType type;
    bool reads_low_parts = false;
  };

  const Entry& entry_for(ExprId id, SubjectKinds kinds);
  NumberType type_of_leaf(const Expr& expr, SubjectKinds kinds);
  Entry type_of_operation(ExprId id, SubjectKinds kinds);

  const Model& model_;
  std::unordered_map<uint64_t, Entry> known_;
};

/// The type of a value that may have either type.
NumberType joined(const NumberType& a, const NumberType& b);
NumberType type_of_constant(double value);
/// The range, and whether it is whole or inexact. `extended` is left false.
NumberType type_of_result(Op op, const NumberType& a, const NumberType& b, const NumberType& c);

}  // namespace droves
