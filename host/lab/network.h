// The other processes that mpirun started. MPI itself is in a module that is loaded only then, so
// that the program starts on a machine without it.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace droves::lab {

struct Letter {
  int rank = 0;  ///< The other end.
  int tag = 0;
  std::string bytes = {};
};

/// For the thread that made it. Its destructor waits for all other ranks to reach theirs.
class Network {
 public:
  Network() = default;
  Network(const Network&) = delete;
  Network& operator=(const Network&) = delete;
  virtual ~Network() = default;

  virtual int rank() const = 0;
  virtual int ranks() const = 0;
  /// How many of them share this machine.
  virtual int ranks_here() const = 0;
  /// How many cores those may run on between them.
  virtual int cores_here() const = 0;

  // Neither waits. Letters from one rank arrive in order.
  virtual void send(Letter letter) = 0;
  virtual std::optional<Letter> receive() = 0;
};

/// Null unless mpirun started this process and others. A machine's ranks take its GPUs in turn.
std::unique_ptr<Network> join_network();

/// How many copies of this command some other launcher has started, which cannot share runs.
size_t unjoined_copies();

}  // namespace droves::lab

/// The module's one entry. It is given this rank's affinity mask, which it overwrites. The caller
/// owns the result.
extern "C" droves::lab::Network* droves_open_mpi(unsigned char* cores, int bytes);
