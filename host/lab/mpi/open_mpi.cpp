// The only file that includes MPI. An error in any call ends the whole job, as is MPI's default.
#include <mpi.h>

#include <bit>
#include <limits>
#include <list>
#include <stdexcept>
#include <utility>

#include "host/lab/network.h"

namespace droves::lab {
namespace {

class OpenMpi final : public Network {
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
    for (Posted& posted : posted_) MPI_Wait(&posted.request, MPI_STATUS_IGNORE);
    MPI_Finalize();
  }

  int rank() const override { return rank_; }
  int ranks() const override { return ranks_; }
  int ranks_here() const override { return ranks_here_; }
  int cores_here() const override { return cores_here_; }

  void send(Letter letter) override {
    if (letter.bytes.size() > static_cast<size_t>(std::numeric_limits<int>::max())) {
      throw std::length_error("a snapshot or a series of over 2 GB cannot go to another rank");
    }
    Posted& posted = posted_.emplace_back(Posted{std::move(letter.bytes)});
    MPI_Isend(posted.bytes.data(), static_cast<int>(posted.bytes.size()), MPI_BYTE, letter.rank,
              letter.tag, MPI_COMM_WORLD, &posted.request);
  }

  std::optional<Letter> receive() override {
    posted_.remove_if(has_left);
    int has_come = 0;
    MPI_Status status;
    MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &has_come, &status);
    if (has_come == 0) return std::nullopt;
    int size = 0;
    MPI_Get_count(&status, MPI_BYTE, &size);
    Letter letter = {status.MPI_SOURCE, status.MPI_TAG, std::string(static_cast<size_t>(size), 0)};
    MPI_Recv(letter.bytes.data(), size, MPI_BYTE, letter.rank, letter.tag, MPI_COMM_WORLD,
             MPI_STATUS_IGNORE);
    return letter;
  }

 private:
  struct Posted {
    std::string bytes;
    MPI_Request request = MPI_REQUEST_NULL;
  };

  static bool has_left(Posted& posted) {
    int done = 0;
    MPI_Test(&posted.request, &done, MPI_STATUS_IGNORE);
    return done != 0;
  }

  int rank_ = 0;
  int ranks_ = 1;
  int ranks_here_ = 1;
  int cores_here_ = 0;
  std::list<Posted> posted_;
};

}  // namespace
}  // namespace droves::lab

droves::lab::Network* droves_open_mpi(unsigned char* cores, int bytes) {
  return new droves::lab::OpenMpi(cores, bytes);
}
