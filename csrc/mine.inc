// The mining kernel, a part of kernels.inc. Its scores are integers, so neither the order of the
// sums nor the instructions that make them can change a result.

// The two highest keys so far in each lane. A key is a score with a slot in its low bits, so the
// order in which they are offered does not matter.
struct Podium {
  Ints first = Ints{} + INT32_MIN, second = first;

  void offer(Ints key) {
    const Ints lower = key < first ? key : first;
    first = key < first ? first : key;
    second = lower < second ? second : lower;
  }
};

// The lanes of one half of `a` and of `b`, in turns.
template <size_t kHalf, size_t... kLane>
inline Bits zip(Bits a, Bits b, std::index_sequence<kLane...>) {
#ifdef __clang__
  return __builtin_shufflevector(a, b, ((kHalf * kLanes + kLane) / 2 + kLane % 2 * kLanes)...);
#else
  return __builtin_shuffle(a, b, Bits{((kHalf * kLanes + kLane) / 2 + kLane % 2 * kLanes)...});
#endif
}

__attribute__((always_inline)) inline void transpose(Bits (&block)[kLanes]) {
#pragma GCC unroll 4
  for (size_t pass = 1; pass < kLanes; pass *= 2) {
    Bits next[kLanes];
#pragma GCC unroll 8
    for (size_t i = 0; i < kLanes / 2; ++i) {
      next[2 * i] = zip<0>(block[i], block[i + kLanes / 2], std::make_index_sequence<kLanes>{});
      next[2 * i + 1] = zip<1>(block[i], block[i + kLanes / 2], std::make_index_sequence<kLanes>{});
    }
#pragma GCC unroll 16
    for (size_t i = 0; i < kLanes; ++i) block[i] = next[i];
  }
}

// Up to kLanes seekers, one to a lane, so that a tile of scores is reduced as it is produced. It
// scores the rows from its own place in the order onwards: earlier panels have scored the rest.
struct Panel {
  size_t start, end;  // in the order
  Ints slots;
  Podium leaders;
};

constexpr int32_t kSlotBits = kMaxSlots - 1;
constexpr size_t kTileRows = kRegisters / 4;

inline Panel open_panel(const Search& search, size_t start, uint32_t* columns) {
  const size_t depth = search.stride / 2;
  const size_t end = start + kLanes < search.seekers ? start + kLanes : search.seekers;
  Panel panel{start, end, {}, {}};
  const uint32_t* rows[kLanes];
  for (size_t q = 0; q < kLanes; ++q) {
    const int32_t slot = panel.slots[q] = search.order[start + q < end ? start + q : start];
    rows[q] = search.coarse + slot * depth;
  }
  for (size_t i = 0; i < depth; i += kLanes) {
    Bits block[kLanes];
#pragma GCC unroll 16
    for (size_t q = 0; q < kLanes; ++q) block[q] = load<Bits>(rows[q] + i);
    transpose(block);
#pragma GCC unroll 16
    for (size_t q = 0; q < kLanes; ++q) store(columns + 2 * (i + q) * kLanes, block[q]);
  }
  return panel;
}

inline void close_panel(const Search& search, Panel& panel) {
  const size_t width = panel.end - panel.start;
  for (size_t rank = 0; rank < 2 && panel.start > 0; ++rank) {
    const int32_t* mirrors = search.mirrors + (2 * panel.start + rank) * kLanes;
    Bits block[kLanes];
#pragma GCC unroll 16
    for (size_t q = 0; q < kLanes; ++q) {
      block[q] = load<Bits>(mirrors + (q < width ? q : 0) * 2 * kLanes);
    }
    transpose(block);
#pragma GCC unroll 16
    for (size_t q = 0; q < kLanes; ++q) panel.leaders.offer((Ints)block[q]);
  }
  const Ints first = panel.leaders.first & kSlotBits, second = panel.leaders.second & kSlotBits;
  for (size_t q = 0; q < width; ++q) search.found[panel.slots[q]] = {first[q], second[q]};
}

// The products of kRows rows with kPanels panels. Inlined, its sums do not stay in registers.
template <size_t kRows, size_t kPanels>
__attribute__((noinline)) void multiply_tile(const Search& search, const uint32_t* const* rows,
                                             Bits* out) {
  // Just enough for the tiles of a batch of 32 pairs to fetch all of the next, a cache line of each
  // row at a time. Narrow vectors lose more by the interruptions than they gain.
  constexpr size_t kFetches = kRows * kPanels * kLanes / 20 + 1;
  constexpr bool kWide = kLanes >= 8;
  const size_t depth = search.stride / 2, steps = kWide ? 8 : depth;
  const float* wanted[kFetches];
  const size_t fetches = kWide ? search.ahead->take(kFetches, wanted) : 0;
  Bits sums[kRows][kPanels] = {};
  for (size_t at = 0; at < depth; at += steps) {
    for (size_t f = 0; f < fetches; ++f) __builtin_prefetch(wanted[f] + 2 * at, 0, 2);
#pragma GCC unroll 1
    for (size_t i = at; i < at + steps; ++i) {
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
          sums[r][p] = add_products(sums[r][p], columns[p], value);
        }
      }
    }
  }
#pragma GCC unroll 16
  for (size_t i = 0; i < kRows * kPanels; ++i) out[i] = sums[i / kPanels][i % kPanels];
}

// Scores the rows at these places in the order.
template <size_t kPanels>
inline void score_rows(const Search& search, size_t first, size_t end, Panel* panels) {
  const int32_t flip = search.furthest ? -1 : 0;
  for (; first < end; first += kTileRows) {
    const size_t count = end - first < kTileRows ? end - first : kTileRows;
    const uint32_t* rows[kTileRows];
    for (size_t r = 0; r < kTileRows; ++r) {
      rows[r] = search.coarse + search.order[first + (r < count ? r : 0)] * (search.stride / 2);
    }
    Bits sums[kTileRows * kPanels];
    if (count > kTileRows / 2) {
      multiply_tile<kTileRows, kPanels>(search, rows, sums);
    } else {
      multiply_tile<kTileRows / 2, kPanels>(search, rows, sums);
    }
    for (size_t p = 0; p < kPanels; ++p) {
      Panel panel = panels[p];
      for (size_t r = 0; r < count; ++r) {
        const size_t place = first + r;
        const int32_t slot = search.order[place];
        const Ints scores = ((Ints)sums[r * kPanels + p] ^ flip) & ~kSlotBits;
        panel.leaders.offer(panel.slots == slot ? Ints{} + INT32_MIN : scores | slot);
        if (place < panel.end || place >= search.seekers) continue;
        // This row seeks too, in a later panel, which then need not score the pair again.
        auto mirror = load<Podium>(search.mirrors + 2 * kLanes * place);
        mirror.offer(scores | panel.slots);
        store(search.mirrors + 2 * kLanes * place, mirror);
      }
      panels[p].leaders = panel.leaders;
    }
  }
}

void mine(const Search& search) {
  for (size_t i = 2 * kLanes * kLanes; i < 2 * kLanes * search.seekers; ++i) {
    search.mirrors[i] = INT32_MIN;
  }
  for (size_t start = 0; start < search.seekers; start += 2 * kLanes) {
    Panel panels[2] = {open_panel(search, start, search.columns)};
    const size_t middle = start + kLanes;
    const bool two = middle < search.seekers;
    score_rows<1>(search, start, two ? middle : search.slots, panels);
    if (two) {
      panels[1] = open_panel(search, middle, search.columns + kLanes);
      score_rows<2>(search, middle, search.slots, panels);
      close_panel(search, panels[1]);
    }
    close_panel(search, panels[0]);
  }
}
