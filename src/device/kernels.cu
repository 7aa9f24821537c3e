// The one kernel. A launch runs a table of jobs that do not depend on each other.
// ./dev generate compiles this into kernels.ptx with Clang, which needs no CUDA toolkit for that.
#include "job.hpp"

#define DEVICE static inline __attribute__((device, always_inline))

namespace haloport::device {

using Bits = unsigned long long;

template <class T>
using Global = __attribute__((address_space(1))) T;

using Wide = unsigned __attribute__((vector_size(16)));

struct Place {
  Bits from;
  Bits to;
};

template <class T>
DEVICE Global<T>& at(Bits address) {
  return *(Global<T>*)address;
}

DEVICE Bits listed(Bits list, Bits step) {
  return list != 0 ? at<unsigned>(list + step * sizeof(unsigned)) : step;
}

// The addresses of the unit `index`, which counts along the loops from `first` on.
DEVICE Place place_of(const Job& job, unsigned first, Bits index) {
  Place place{job.source, job.target};
#pragma nounroll
  for (unsigned number = first; number < job.loop_count; ++number) {
    const JobLoop& loop = job.loops[number];
    const Bits rest = index / loop.count;
    const Bits step = index - rest * loop.count;
    const bool has_lists = number == job.listed_loop;
    place.from += listed(has_lists ? job.from_list : 0, step) * loop.from;
    place.to += listed(has_lists ? job.to_list : 0, step) * loop.to;
    index = rest;
  }
  return place;
}

// Calls `use` with a zero of an unsigned type of `size` bytes.
template <class Use>
DEVICE void with_word(unsigned size, const Use& use) {
  if (size == 8) return use(Bits{});
  if (size == 4) return use(0U);
  if (size == 16) return use(Wide{});
  if (size == 2) return use((unsigned short)0);
  use((unsigned char)0);
}

// Fields of different types share a message, so a number in it need not be aligned.
DEVICE Bits load(Bits address, unsigned size, bool aligned) {
  if (aligned && size == 8) return at<Bits>(address);
  if (aligned && size == 4) return at<unsigned>(address);
  Bits bits = 0;
#pragma nounroll
  for (unsigned byte = 0; byte < size; ++byte) bits |= Bits{at<unsigned char>(address + byte)} << 8 * byte;
  return bits;
}

DEVICE void store(Bits address, unsigned size, bool aligned, Bits bits) {
  if (aligned && size == 8) {
    at<Bits>(address) = bits;
  } else if (aligned && size == 4) {
    at<unsigned>(address) = (unsigned)bits;
  } else {
#pragma nounroll
    for (unsigned byte = 0; byte < size; ++byte)
      at<unsigned char>(address + byte) = (unsigned char)(bits >> 8 * byte);
  }
}

// The arithmetic repeats that of pack/arithmetic.cpp, step by step, so that the bits are the host's.
DEVICE void on_integer(const Job& job, const Place& place) {
  Bits value = load(place.from, job.unit, job.aligned);
  if (job.factor_real < 0) value = 0 - value;
  if (job.combine != Combine::replace) {
    const Bits old = load(place.to, job.unit, job.aligned);
    const unsigned unused = 64 - 8 * job.unit;
    const Bits sign = job.action == Action::on_signed ? Bits{1} << 63 : 0;
    const bool old_is_less = ((old << unused) ^ sign) < ((value << unused) ^ sign);
    value = job.combine == Combine::sum                    ? old + value
            : old_is_less == (job.combine == Combine::min) ? old
                                                           : value;
  }
  store(place.to, job.unit, job.aligned, value);
}

template <class Real, class Signed>
struct Reals {
  DEVICE Real read(const Job& job, Bits address) {
    return __builtin_bit_cast(Real, (Signed)load(address, sizeof(Real), job.aligned));
  }

  // Orders the numbers, with -0 before +0.
  DEVICE Signed rank_of(Real value) {
    const auto bits = __builtin_bit_cast(Signed, value);
    return bits < 0 ? bits ^ (Signed)(~Bits{0} >> (65 - 8 * sizeof(Real))) : bits;
  }

  DEVICE void put(const Job& job, Bits address, Real value) {
    if (job.combine != Combine::replace) {
      const Real old = read(job, address);
      const Real best = (rank_of(old) < rank_of(value)) == (job.combine == Combine::min) ? old : value;
      value = job.combine == Combine::sum         ? old + value
              : __builtin_isunordered(old, value) ? (Real)__builtin_nan("")
                                                  : best;
    }
    store(address, sizeof(Real), job.aligned, (Bits) __builtin_bit_cast(Signed, value));
  }

  DEVICE void apply(const Job& job, const Place& place) {
    const Real real = read(job, place.from);
    const auto by_real = (Real)job.factor_real;
    if (job.action == Action::on_real) return put(job, place.to, real * by_real);
    const Real imag = read(job, place.from + sizeof(Real));
    const auto by_imag = (Real)job.factor_imag;
    put(job, place.to, real * by_real - imag * by_imag);
    put(job, place.to + sizeof(Real), real * by_imag + imag * by_real);
  }
};

DEVICE Bits index_of(Bits block, unsigned turn, unsigned thread) {
  return (block * units_per_thread + turn) * block_threads + thread;
}

DEVICE Bits clamped(Bits index, Bits count) { return index < count ? index : count - 1; }

// All of a thread's loads come before its stores, and without branches, so that their latencies overlap.
DEVICE void run_copy(const Job& job, Bits block, unsigned thread) {
  Place places[units_per_thread];
#pragma unroll
  for (unsigned turn = 0; turn < units_per_thread; ++turn)
    places[turn] = place_of(job, 0, clamped(index_of(block, turn, thread), job.units));
  with_word(job.unit, [&](auto word) {
    using Word = decltype(word);
    Word words[units_per_thread];
#pragma unroll
    for (unsigned turn = 0; turn < units_per_thread; ++turn) words[turn] = at<Word>(places[turn].from);
#pragma unroll
    for (unsigned turn = 0; turn < units_per_thread; ++turn) {
      if (index_of(block, turn, thread) < job.units) at<Word>(places[turn].to) = words[turn];
    }
  });
}

DEVICE void run_arithmetic(const Job& job, Bits block, unsigned thread) {
#pragma nounroll
  for (unsigned turn = 0; turn < units_per_thread; ++turn) {
    const Bits index = index_of(block, turn, thread);
    if (index >= job.units) return;
    const Place place = place_of(job, 0, index);
    if (job.action == Action::on_signed || job.action == Action::on_unsigned) {
      on_integer(job, place);
    } else if (job.unit == (job.action == Action::on_real ? 8 : 16)) {
      Reals<double, long long>::apply(job, place);
    } else {
      Reals<float, int>::apply(job, place);
    }
  }
}

// A warp reads a row of the tile and writes a column, so that both are contiguous in global memory.
DEVICE void run_tile(const Job& job, Bits block, unsigned thread) {
  // One more word in each row puts a column's words in different banks.
  constexpr unsigned pitch = tile_side + 1;
  constexpr unsigned rows_at_once = block_threads / tile_side;
  constexpr unsigned turns = tile_side / rows_at_once;
  static __attribute__((shared)) Wide memory[tile_side * pitch];
  const JobLoop across = job.loops[0];
  const JobLoop down = job.loops[1];
  const Bits tiles_across = (across.count + tile_side - 1) / tile_side;
  const Bits tiles_down = (down.count + tile_side - 1) / tile_side;
  const Bits left = block % tiles_across * tile_side;
  const Bits top = block / tiles_across % tiles_down * tile_side;
  const Place corner = place_of(job, 2, block / tiles_across / tiles_down);
  const unsigned lane = thread % tile_side;
  with_word(job.unit, [&](auto word) {
    using Word = decltype(word);
    auto* const tile = (Word*)memory;
    Word words[turns];
#pragma unroll
    for (unsigned turn = 0; turn < turns; ++turn) {
      const Bits row = clamped(top + thread / tile_side + turn * rows_at_once, down.count);
      words[turn] =
          at<Word>(corner.from + clamped(left + lane, across.count) * sizeof(Word) + row * down.from);
    }
#pragma unroll
    for (unsigned turn = 0; turn < turns; ++turn)
      tile[(thread / tile_side + turn * rows_at_once) * pitch + lane] = words[turn];
    __syncthreads();
#pragma unroll
    for (unsigned turn = 0; turn < turns; ++turn) {
      const unsigned column = thread / tile_side + turn * rows_at_once;
      if (left + column < across.count && top + lane < down.count)
        at<Word>(corner.to + (top + lane) * sizeof(Word) + (left + column) * across.to) =
            tile[lane * pitch + column];
    }
  });
}

// Jobs are sorted by their first blocks.
extern "C" __attribute__((global)) void haloport_run_jobs(const Job* __restrict jobs, unsigned count) {
  const unsigned block = __nvvm_read_ptx_sreg_ctaid_x();
  const unsigned thread = __nvvm_read_ptx_sreg_tid_x();
  unsigned first = 0;
  while (count > 1) {
    const unsigned half = count / 2;
    const bool later = jobs[first + half].first_block <= block;
    first += later ? half : 0;
    count = later ? count - half : half;
  }
  const Job& job = jobs[first];
  if (job.action == Action::transpose) {
    run_tile(job, block - job.first_block, thread);
  } else if (job.action == Action::copy) {
    run_copy(job, block - job.first_block, thread);
  } else {
    run_arithmetic(job, block - job.first_block, thread);
  }
}

}  // namespace haloport::device
