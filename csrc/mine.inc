// The mining kernel, a part of kernels.inc. Its scores are integers, so neither the order of the
// sums nor the instructions that make them can change a result.

// The two highest keys so far in each lane. A key is a score with a slot in its low bits, so the
// order in which they are offered does not matter.
struct TopTwo {
  Ints first = Ints{} + INT32_MIN, second = first;

  void offer(Ints key) {
    const Ints lower = key < first ? key : first;
    first = key < first ? first : key;
    second = lower < second ? second : lower;
  }
};

// Where lane `lane` comes from, if runs of kRun lanes are taken in turns from one half of each
// group of kGroup lanes in two vectors.
template <size_t kRun, size_t kGroup>
constexpr uint32_t zipped(size_t half, size_t lane) {
  const size_t run = lane % kGroup / kRun;
  return run % 2 * kLanes + lane / kGroup * kGroup + half * kGroup / 2 + run / 2 * kRun +
         lane % kRun;
}

template <size_t kRun, size_t kGroup, size_t kHalf, size_t... kLane>
inline Bits zip(Bits a, Bits b, std::index_sequence<kLane...>) {
#ifdef __clang__
  return __builtin_shufflevector(a, b, zipped<kRun, kGroup>(kHalf, kLane)...);
#else
  return __builtin_shuffle(a, b, Bits{zipped<kRun, kGroup>(kHalf, kLane)...});
#endif
}

// Transposes each square of kGroup / kRun runs, whose rows are kRun vectors apart.
template <size_t kRun, size_t kGroup>
__attribute__((always_inline)) inline void transpose_runs(Bits (&block)[kLanes]) {
  constexpr size_t kSide = kGroup / kRun;
  constexpr auto kAll = std::make_index_sequence<kLanes>{};
#pragma GCC unroll 2
  for (size_t pass = 1; pass < kSide; pass *= 2) {
    Bits next[kLanes];
#pragma GCC unroll 16
    for (size_t to = 0; to < kLanes; ++to) {
      const size_t row = to % kGroup / kRun, from = to - row * kRun + row / 2 * kRun;
      const Bits a = block[from], b = block[from + kGroup / 2];
      next[to] = row % 2 ? zip<kRun, kGroup, 1>(a, b, kAll) : zip<kRun, kGroup, 0>(a, b, kAll);
    }
#pragma GCC unroll 16
    for (size_t i = 0; i < kLanes; ++i) block[i] = next[i];
  }
}

// First within each 128 bits and then across them, since x86 has one instruction for each step.
__attribute__((always_inline)) inline void transpose(Bits (&block)[kLanes]) {
  transpose_runs<1, 4>(block);
  transpose_runs<4, kLanes>(block);
}

// Up to kLanes seekers, one to a lane, so that a tile of scores is reduced as it is produced. One
// or two panels score the rows from their own place in the order onwards. Earlier panels have
// scored the rest, and left the best in each later seeker's mirror.
struct Panel {
  Ints slots;
  Bits start;  // of the sums: it cancels the rows' offset of 128
  TopTwo best;
};

constexpr int32_t kSlotBits = kMaxSlots - 1;
constexpr size_t kTileRows = kRegisters < 32 ? 6 : 8;

// Writes the seekers' codes as signed columns, negated if the furthest are wanted.
inline void open_panel(const Search& search, size_t first, uint32_t* columns, Panel& panel) {
  using Bytes = uint8_t __attribute__((vector_size(sizeof(Bits))));
  const size_t depth = search.stride / 4;
  size_t places[kLanes];
  const uint32_t* rows[kLanes];
  for (size_t q = 0; q < kLanes; ++q) {
    places[q] = first + q < search.seekers ? first + q : first;
    panel.slots[q] = search.order[places[q]];
    rows[q] = search.codes + search.order[places[q]] * search.code_size;
  }
  const uint8_t flip = search.furthest ? 0xff : 0, shift = search.furthest ? 0x81 : 0x80;
  Bits block[kLanes], excess{};
  for (size_t i = 0; i < depth; i += kLanes) {
#pragma GCC unroll 16
    for (size_t q = 0; q < kLanes; ++q) block[q] = load<Bits>(rows[q] + i);
    transpose(block);
#pragma GCC unroll 16
    for (size_t q = 0; q < kLanes; ++q) {
      if (q == kLanes / 2 && i + q == depth) break;
      const Bits column = (Bits)(((Bytes)block[q] ^ flip) + shift);
      store(columns + 2 * (i + q) * kLanes, column);
      excess = add_quads(excess, Bits{} + 0x80808080, column);
    }
  }
  panel.start = -top_sum(excess) >> 16;
  TopTwo best;
  for (size_t rank = 0; rank < 2 && first >= 2 * kLanes; ++rank) {
#pragma GCC unroll 16
    for (size_t q = 0; q < kLanes; ++q) {
      block[q] = load<Bits>(search.mirrors + (2 * places[q] + rank) * kLanes);
    }
    transpose(block);
#pragma GCC unroll 16
    for (size_t q = 0; q < kLanes; ++q) best.offer((Ints)block[q]);
  }
  panel.best = best;
}

// The scores of kRows rows with kPanels panels. Inlined, its sums do not stay in registers.
template <size_t kRows, size_t kPanels>
__attribute__((noinline)) void multiply_tile(const Search& search, const int32_t* slots,
                                             const Panel* panels, Ints* out) {
  constexpr size_t kSteps = kLanes < 8 ? 2 : 4;
  const size_t depth = search.stride / 4;
  const float* upcoming = search.ahead->take();
  const uint32_t* rows[kRows];
  Bits sums[kRows][kPanels];
#pragma GCC unroll 8
  for (size_t r = 0; r < kRows; ++r) {
    rows[r] = search.codes + slots[r] * search.code_size;
    for (size_t p = 0; p < kPanels; ++p) sums[r][p] = panels[p].start;
  }
  for (size_t at = 0; at < depth; at += kSteps) {
    __builtin_prefetch(upcoming + 4 * at, 0, 2);
#pragma GCC unroll 4
    for (size_t i = at; i < at + kSteps; ++i) {
      Bits columns[kPanels];
#pragma GCC unroll 2
      for (size_t p = 0; p < kPanels; ++p) {
        columns[p] = load<Bits>(search.columns + (2 * i + p) * kLanes);
      }
#pragma GCC unroll 8
      for (size_t r = 0; r < kRows; ++r) {
        const Bits value = Bits{} + rows[r][i];
#pragma GCC unroll 2
        for (size_t p = 0; p < kPanels; ++p) {
          sums[r][p] = add_quads(sums[r][p], value, columns[p]);
        }
      }
    }
  }
#pragma GCC unroll 16
  for (size_t i = 0; i < kRows * kPanels; ++i)
    out[i] = (Ints)top_sum(sums[i / kPanels][i % kPanels]);
}

// Finds the hardest for the seekers in kPanels panels, from the place `first` in the order.
template <size_t kPanels>
void mine_panels(const Search& search, size_t first) {
  Panel panels[kPanels];
  for (size_t p = 0; p < kPanels; ++p) {
    open_panel(search, first + p * kLanes, search.columns + p * kLanes, panels[p]);
  }
  const size_t slots = search.slots, seekers = search.seekers, end = first + kPanels * kLanes;
  const int32_t* order = search.order;
  int32_t* mirrors = search.mirrors;
  for (size_t tile = first; tile < slots; tile += kTileRows) {
    const size_t count = slots - tile < kTileRows ? slots - tile : kTileRows;
    int32_t rows[kTileRows];
    for (size_t r = 0; r < kTileRows; ++r) rows[r] = order[tile + (r < count ? r : 0)];
    Ints scores[kTileRows * kPanels];
    if (count > kTileRows / 2) {
      multiply_tile<kTileRows, kPanels>(search, rows, panels, scores);
    } else {
      multiply_tile<kTileRows / 2, kPanels>(search, rows, panels, scores);
    }
    TopTwo best[kPanels];
#pragma GCC unroll 2
    for (size_t p = 0; p < kPanels; ++p) best[p] = panels[p].best;
    for (size_t r = 0; r < count; ++r) {
#pragma GCC unroll 2
      for (size_t p = 0; p < kPanels; ++p) {
        const Ints keys = scores[r * kPanels + p] | rows[r];
        best[p].offer(panels[p].slots == rows[r] ? Ints{} + INT32_MIN : keys);
      }
    }
#pragma GCC unroll 2
    for (size_t p = 0; p < kPanels; ++p) panels[p].best = best[p];
    // A row that seeks too, in a later panel, need not score these pairs again. The mirrors of the
    // tile's other rows are never read.
    if (tile + count <= end || tile >= seekers) continue;
    for (size_t r = 0; r < count; ++r) {
      int32_t* place = mirrors + 2 * kLanes * (tile + r);
      TopTwo mirror;
      if (first > 0) mirror = {load<Ints>(place), load<Ints>(place + kLanes)};
#pragma GCC unroll 2
      for (size_t p = 0; p < kPanels; ++p) mirror.offer(scores[r * kPanels + p] | panels[p].slots);
      store(place, mirror.first);
      store(place + kLanes, mirror.second);
    }
  }
  for (size_t p = 0; p < kPanels; ++p) {
    const TopTwo& best = panels[p].best;
    for (size_t q = 0; q < kLanes && first + p * kLanes + q < seekers; ++q) {
      search.found[panels[p].slots[q]] = {best.first[q] & kSlotBits, best.second[q] & kSlotBits};
    }
  }
}

void mine(const Search& search) {
  size_t first = 0;
  for (; first + kLanes < search.seekers; first += 2 * kLanes) mine_panels<2>(search, first);
  if (first < search.seekers) mine_panels<1>(search, first);
}
