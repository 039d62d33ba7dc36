#include "queue/command.hpp"

#include <cstring>
#include <new>
#include <string>
#include <vector>

#include "base/error.hpp"

namespace gpurt::core {
namespace {

class OwnedLoop {
 public:
  explicit OwnedLoop(const gpurt_abi_loop& borrowed)
      : described_(borrowed),
        variants_(borrowed.variants, borrowed.variants + borrowed.variant_count),
        functorRoom_(borrowed.functor_bytes + borrowed.functor_alignment) {
    described_.variants = variants_.data();
    if (borrowed.label != nullptr) described_.label = (label_ = borrowed.label).c_str();
    if (borrowed.file != nullptr) described_.file = (file_ = borrowed.file).c_str();
    described_.context = nullptr;

    functor_ = functorRoom_.data();
    std::size_t room = functorRoom_.size();
    described_.functor = std::align(borrowed.functor_alignment, borrowed.functor_bytes, functor_, room);
    if (borrowed.copy_functor == nullptr) {
      std::memcpy(functor_, borrowed.functor, borrowed.functor_bytes);
    } else if (borrowed.copy_functor(functor_, borrowed.functor) != 0) {
      throw std::bad_alloc();
    }
  }

  ~OwnedLoop() {
    if (described_.destroy_functor != nullptr) described_.destroy_functor(functor_);
  }
  OwnedLoop(const OwnedLoop&) = delete;
  OwnedLoop& operator=(const OwnedLoop&) = delete;

  const gpurt_abi_loop& described() const noexcept { return described_; }

 private:
  gpurt_abi_loop described_;
  std::vector<gpurt_abi_variant> variants_;
  std::string label_;
  std::string file_;
  std::vector<char> functorRoom_;
  void* functor_ = nullptr;
};

}  // namespace

bool Command::canOwnArguments() const noexcept {
  const Loop* loop = std::get_if<Loop>(&action);
  if (loop == nullptr) return true;
  const gpurt_abi_loop& described = *loop->described;
  return described.functor_bytes != 0 && described.result_bytes == 0 &&
         (described.flags & GPURT_ABI_LOOP_HOST_ARRAYS) == 0;
}

void Command::ownArguments() {
  if (!canOwnArguments()) fail(GPURT_ERROR_NOT_SUPPORTED, "this loop can only run at once");
  Loop* loop = std::get_if<Loop>(&action);
  if (loop == nullptr || ownedArguments_) return;
  const auto owned = std::make_shared<const OwnedLoop>(*loop->described);
  loop->described = &owned->described();
  ownedArguments_ = owned;
}

void* Command::addScratch(FunctionRef<Free()> allocate) {
  if (scratchCount_ == MostScratch)
    fail(GPURT_ERROR_INVALID_VALUE, "a loop can take at most %u blocks of scratch memory", MostScratch);
  scratch_[scratchCount_] = allocate();
  return scratch_[scratchCount_++].block;
}

void Command::moveScratchTo(std::vector<Free>& blocks) {
  blocks.insert(blocks.end(), scratch_.begin(), scratch_.begin() + scratchCount_);
  scratchCount_ = 0;
}

void Command::releaseEachScratch(Backend& backend, bool unused) noexcept {
  while (scratchCount_ != 0) {
    const Free& block = scratch_[--scratchCount_];
    attempt([&] { block.release(backend, stream, block.block, unused); });
  }
}

}  // namespace gpurt::core
