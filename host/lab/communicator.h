// Message passing between the processes that mpirun started. MPI itself is in a module that is
// loaded only then, so that the program starts on a machine without it.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace droves::lab {

struct Message {
  int rank = 0;  ///< The other end.
  int tag = 0;
  std::string bytes = {};
};

/// For the thread that made it. Its destructor waits for all other ranks to reach theirs.
class Communicator {
 public:
  Communicator() = default;
  Communicator(const Communicator&) = delete;
  Communicator& operator=(const Communicator&) = delete;
  virtual ~Communicator() = default;

  virtual int rank() const = 0;
  virtual int ranks() const = 0;
  /// How many of them share this machine.
  virtual int ranks_here() const = 0;
  /// How many cores those may run on between them.
  virtual int cores_here() const = 0;

  // Neither waits. Messages from one rank arrive in order.
  virtual void send(Message message) = 0;
  virtual std::optional<Message> receive() = 0;
};

/// Null unless mpirun started this process and others. A machine's ranks take its GPUs in turn.
std::unique_ptr<Communicator> join_ranks();

/// How many copies of this command some other launcher has started, which cannot share runs.
size_t unjoined_copies();

}  // namespace droves::lab

/// The module's one entry. It is given this rank's affinity mask, which it overwrites. The caller
/// owns the result.
extern "C" droves::lab::Communicator* droves_open_mpi(unsigned char* cores, int bytes);
