// The exceptions for bad input and for a failure of the machine. The library throws these, and
// never prints or exits.
#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <vector>

namespace droves {

/// Lines and columns count from 1; 0 is unknown.
struct Location {
  std::string file;
  uint32_t line = 0;
  uint32_t column = 0;
};

struct Diagnostic {
  Location location;
  std::string message;
};

/// Gives "file:line:column: message", leaving out the parts that are unknown.
std::string describe(const Diagnostic& diagnostic);

/// The input is bad. `what()` has one line for each fault.
class InputError : public std::runtime_error {
 public:
  explicit InputError(std::vector<Diagnostic> faults);
  InputError(Location location, std::string message);
  const std::vector<Diagnostic>& faults() const { return faults_; }

 private:
  std::vector<Diagnostic> faults_;
};

/// The machine cannot do what was asked: it has no GPU or too little memory, or a write failed.
class MachineError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

class OutOfMemory : public MachineError {
 public:
  using MachineError::MachineError;
};

/// Throws an OutOfMemory that names the kind if `count` agents are more than a back end can index,
/// or if `bytes`, the size of the simulation with them, exceeds `budget`.
void require_room(const std::string& kind, uint64_t count, uint64_t bytes, uint64_t budget);

}  // namespace droves
