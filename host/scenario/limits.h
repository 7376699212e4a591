// The loader's own limits, which bound its time, memory and stack. See also model/limits.h.
#pragma once

#include <cstddef>

namespace droves::limits {

inline constexpr size_t kFileBytes = 1U << 20U;  ///< Of a file, and of it with all it extends.
inline constexpr size_t kFiles = 64;             ///< Read for one scenario, through `extends`.
inline constexpr size_t kAttachmentBytes = 64U << 20U;  ///< Of any other file that it reads.
inline constexpr size_t kLabels = 256;                  ///< In one list.
inline constexpr size_t kSlots = 4096;  ///< Of one kind or the world, with each `per` written out.
inline constexpr size_t kExpandedValues = 1'000'000;  ///< Copied from traits and adverts.
inline constexpr size_t kNesting = 32;                ///< Tables and arrays, one inside another.
inline constexpr size_t kNameLength = 100;
inline constexpr size_t kNames = 1000;  ///< In one table of params, vars, senses and so on.
inline constexpr size_t kDirectors = 32;
inline constexpr size_t kCurvePoints = 64;
/// Nodes and actions in one tree, each counted for every place in which it is used.
inline constexpr size_t kTreeParts = 512;
inline constexpr size_t kErrors = 100;  ///< And as many warnings.
/// Terms in the whole scenario, counting a curve's once for each use.
inline constexpr size_t kTerms = 1'000'000;

}  // namespace droves::limits
