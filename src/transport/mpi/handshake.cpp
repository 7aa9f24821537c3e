#include "transport/mpi/handshake.hpp"

#include "core/text.hpp"
#include "transport/memory_edge.hpp"

#include <system_error>

namespace haloport::transport {

namespace {

SharingMethod after(SharingMethod method) {
  return method == SharingMethod::memfd ? SharingMethod::named : SharingMethod::none;
}

}  // namespace

Handshake::Handshake(ConnectionManager& manager, const EdgeRequest& request, std::uint64_t call, Role role,
                     Otherwise otherwise)
    : manager_(&manager),
      request_(&request),
      call_(call),
      role_(role),
      last_resort_(otherwise == Otherwise::edge ? Step::send_tag : Step::over),
      step_(role == Role::owner  ? Step::offer
            : role == Role::peer ? Step::await_offer
                                 : Step::send_tag) {}

bool Handshake::advance(bool may_offer) {
  for (bool moved = true; moved;) {
    switch (step_) {
      case Step::offer: moved = may_offer && offer(); break;
      case Step::await_answer: moved = await_answer(); break;
      case Step::await_offer: moved = await_offer(); break;
      case Step::send_tag: moved = send_tag(); break;
      case Step::await_tag: moved = await_tag(); break;
      case Step::over: return true;
    }
  }
  return false;
}

bool Handshake::offer() {
  for (; method_ != SharingMethod::none; method_ = after(method_)) {
    try {
      offer_ = manager_->pool(request_->peer).offer(MemoryEdge::block_size(request_->shared), method_);
      post(Subject::Kind::offer, {.block = offer_.address});
      step_ = Step::await_answer;
      return true;
    } catch (const std::system_error& error) {
      fallback_ = error.what();
    }
  }
  post(Subject::Kind::offer, {}, fallback_);
  step_ = last_resort_;
  return true;
}

bool Handshake::await_answer() {
  const std::optional<ControlMessage> answer = take(Subject::Kind::answer);
  if (!answer) return false;
  fallback_ = answer->reason.data();
  offer_.segment->withdraw();
  step_ = Step::over;
  if (!fallback_.empty()) {
    manager_->pool(request_->peer).discard(*offer_.segment);
    method_ = after(offer_.address.segment.method);
    offer_ = {};
    step_ = Step::offer;
  }
  return true;
}

bool Handshake::await_offer() {
  const std::optional<ControlMessage> offer = take(Subject::Kind::offer);
  if (!offer) return false;
  fallback_ = offer->reason.data();
  if (offer->block.segment.method == SharingMethod::none) {
    step_ = last_resort_;
    return true;
  }
  try {
    offer_.block = manager_->pool(request_->peer).accept(offer->block);
    step_ = Step::over;
  } catch (const std::system_error& error) {
    fallback_ = error.what();
  }
  post(Subject::Kind::answer, {}, fallback_);
  return true;
}

bool Handshake::send_tag() {
  receive_tag_ = manager_->edge_tags(request_->peer).take();
  post(Subject::Kind::tag, {.tag = receive_tag_});
  step_ = Step::await_tag;
  return true;
}

bool Handshake::await_tag() {
  const std::optional<ControlMessage> theirs = take(Subject::Kind::tag);
  if (!theirs) return false;
  send_tag_ = theirs->tag;
  step_ = Step::over;
  return true;
}

std::unique_ptr<Edge> Handshake::edge() {
  if (offer_.block) {
    const auto end = role_ == Role::owner ? MemoryEdge::End::first : MemoryEdge::End::second;
    return std::make_unique<MemoryEdge>(std::move(offer_.block), request_->shared, end, Route::shared_memory);
  }
  if (last_resort_ == Step::over) return nullptr;
  if (send_tag_ == 0 || receive_tag_ == 0) {
    if (receive_tag_ != 0) manager_->edge_tags(request_->peer).give_back(receive_tag_);
    detail::fail("more than ", first_channel_tag - first_edge_tag, " ports and plans would lead to rank ",
                 request_->peer,
                 " through MPI at once; destroy those that are no longer needed, on both ranks");
  }
  return manager_->open_mpi_edge(request_->peer, send_tag_, receive_tag_, request_->mpi);
}

void Handshake::post(Subject::Kind kind, ControlMessage message, const std::string& reason) {
  message.subject = {.kind = kind, .id = request_->id, .call = call_};
  reason.copy(message.reason.data(), message.reason.size() - 1);
  manager_->mailbox().post(request_->peer, message);
}

std::optional<ControlMessage> Handshake::take(Subject::Kind kind) {
  return manager_->mailbox().take(request_->peer, {.kind = kind, .id = request_->id, .call = call_});
}

}  // namespace haloport::transport
