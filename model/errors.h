// The two ways in which a run can be refused. The library throws these; it never prints or exits.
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

/// "file:line:column: message", less whatever is unknown.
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

/// The machine could not: no GPU, too little memory, a failed write.
class MachineError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

class OutOfMemory : public MachineError {
 public:
  using MachineError::MachineError;
};

/// Throws an OutOfMemory that names the kind if `count` of them, which take the simulation to
/// `bytes`, are more than `budget` or than a back end can index.
void require_room(const std::string& kind, uint64_t count, uint64_t bytes, uint64_t budget);

}  // namespace droves
