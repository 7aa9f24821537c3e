#include "comm/agreement.hpp"

#include "core/hash.hpp"
#include "core/parse.hpp"

#include <array>
#include <new>

namespace haloport::detail {

Agreement::Agreement(transport::Group& group, std::string call) : group_(&group), call_(std::move(call)) {
  same("the call is", call_.substr(0, call_.find(' ')),
       "make collective calls in the same order on every rank");
}

void Agreement::same_name(std::string_view name) {
  same("the name is", quoted(name), "make plans in the same order on every rank, and give each one name");
}

void Agreement::attempt(FunctionRef<void()> work) {
  if (!failure_.empty()) return;
  try {
    work();
  } catch (const Error& error) {
    failure_ = error.cause();
  } catch (const std::bad_alloc&) {
    failure_ = concat(call_, ": out of memory; use more nodes or less data");
  }
}

void Agreement::attempt_for_others(FunctionRef<void()> work) {
  attempt([&] {
    try {
      work();
    } catch (const Error&) {
      names_rank_ = false;
      throw;
    }
  });
}

void Agreement::settle() {
  const std::string mine = serialised();
  const std::uint64_t hash = hash_of(mine);
  const auto size = static_cast<std::uint64_t>(group_->size());
  const auto rank = static_cast<std::uint64_t>(group_->rank());
  // The minimum of ~hash gives the maximum of hash, so one reduction finds both.
  std::array<std::uint64_t, 4> least{hash, ~hash, failure_.empty() ? size : rank, failure_.empty() ? 0U : 1U};
  group_->all_reduce_words(least, Reduction::min, [&] { return waiting(); });
  const auto [low_hash, not_high_hash, first_failed, all_failed] = least;

  if (first_failed < size) {
    const std::string cause =
        all_failed == 0 && names_rank_ ? concat(failure_, " (on rank ", rank, ")") : failure_;
    throw Error(broadcast(cause, static_cast<int>(first_failed)));
  }
  if (low_hash != ~not_high_hash) {
    const std::string difference = difference_from(broadcast(mine, 0));
    throw Error(broadcast(difference, first_rank_with(!difference.empty())));
  }
}

int Agreement::first_rank_with(bool claim) {
  auto first = static_cast<std::uint64_t>(claim ? group_->rank() : group_->size());
  group_->all_reduce_words({&first, 1}, Reduction::min, [&] { return waiting(); });
  return static_cast<int>(first);
}

transport::Wait Agreement::waiting() const { return {call_, group_}; }

// Users' text is quoted, so no value holds a line break.
std::string Agreement::serialised() const {
  std::string text;
  for (const Term& term : terms_) text.append(term.value).append("\n");
  return text;
}

// A list's length is a term before its entries, so the first two values that differ have the same subject.
std::string Agreement::difference_from(std::string_view first_rank) const {
  const std::vector<std::string_view> theirs = split(first_rank, '\n');
  for (std::size_t i = 0; i < terms_.size() && i < theirs.size(); ++i) {
    const Term& term = terms_[i];
    if (term.value != theirs[i]) {
      return concat(call_, ": ", term.subject, " ", term.value, term.unit, " on rank ", group_->rank(),
                    " but ", theirs[i], " on rank 0; ", term.remedy);
    }
  }
  if (terms_.size() + 1 == theirs.size()) return {};
  return concat(call_, ": rank ", group_->rank(), " is in another call than rank 0; ", terms_.front().remedy);
}

std::string Agreement::broadcast(std::string text, int root) {
  std::size_t length = text.size();
  group_->broadcast(std::as_writable_bytes(std::span(&length, 1)), root, [&] { return waiting(); });
  text.resize(length);
  group_->broadcast(std::as_writable_bytes(std::span(text)), root, [&] { return waiting(); });
  return text;
}

void share_out_of_memory(transport::Group& group, const std::string& call, FunctionRef<void()> work) {
  Agreement agreement(group, call);
  try {
    work();
  } catch (const std::bad_alloc&) {
    agreement.attempt([] { throw std::bad_alloc(); });
  }
  agreement.settle();
}

}  // namespace haloport::detail
