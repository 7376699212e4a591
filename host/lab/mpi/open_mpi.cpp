// The only file that includes MPI. An error in any call ends the whole job, as is MPI's default.
#include <mpi.h>

#include <bit>
#include <limits>
#include <list>
#include <stdexcept>
#include <utility>

#include "host/lab/communicator.h"

namespace droves::lab {
namespace {

class OpenMpi final : public Communicator {
 public:
  OpenMpi(unsigned char* cores, int bytes) {
    int provided = 0;
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
    if (provided < MPI_THREAD_FUNNELED) {
      MPI_Finalize();
      throw std::runtime_error("this MPI allows no threads: Droves needs MPI_THREAD_FUNNELED");
    }
    MPI_Comm_rank(MPI_COMM_WORLD, &rank_);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks_);
    MPI_Comm machine = MPI_COMM_NULL;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
    MPI_Comm_size(machine, &ranks_here_);
    MPI_Allreduce(MPI_IN_PLACE, cores, bytes, MPI_BYTE, MPI_BOR, machine);
    for (int i = 0; i < bytes; ++i) cores_here_ += std::popcount(cores[i]);
    MPI_Comm_free(&machine);
  }

  ~OpenMpi() override {
    for (PendingSend& pending : pending_) MPI_Wait(&pending.request, MPI_STATUS_IGNORE);
    MPI_Finalize();
  }

  int rank() const override { return rank_; }
  int ranks() const override { return ranks_; }
  int ranks_here() const override { return ranks_here_; }
  int cores_here() const override { return cores_here_; }

  void send(Message message) override {
    if (message.bytes.size() > static_cast<size_t>(std::numeric_limits<int>::max())) {
      throw std::length_error("a snapshot or a series of over 2 GB cannot go to another rank");
    }
    PendingSend& pending = pending_.emplace_back(PendingSend{std::move(message.bytes)});
    MPI_Isend(pending.bytes.data(), static_cast<int>(pending.bytes.size()), MPI_BYTE, message.rank,
              message.tag, MPI_COMM_WORLD, &pending.request);
  }

  std::optional<Message> receive() override {
    pending_.remove_if(is_sent);
    int has_come = 0;
    MPI_Status status;
    MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &has_come, &status);
    if (has_come == 0) return std::nullopt;
    int size = 0;
    MPI_Get_count(&status, MPI_BYTE, &size);
    Message message = {status.MPI_SOURCE, status.MPI_TAG,
                       std::string(static_cast<size_t>(size), 0)};
    MPI_Recv(message.bytes.data(), size, MPI_BYTE, message.rank, message.tag, MPI_COMM_WORLD,
             MPI_STATUS_IGNORE);
    return message;
  }

 private:
  struct PendingSend {
    std::string bytes;
    MPI_Request request = MPI_REQUEST_NULL;
  };

  static bool is_sent(PendingSend& pending) {
    int done = 0;
    MPI_Test(&pending.request, &done, MPI_STATUS_IGNORE);
    return done != 0;
  }

  int rank_ = 0;
  int ranks_ = 1;
  int ranks_here_ = 1;
  int cores_here_ = 0;
  std::list<PendingSend> pending_;
};

}  // namespace
}  // namespace droves::lab

droves::lab::Communicator* droves_open_mpi(unsigned char* cores, int bytes) {
  return new droves::lab::OpenMpi(cores, bytes);
}
