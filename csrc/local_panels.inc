// Float32 products, Cholesky factors and triangular solves, all on one register tile.
//
// BLAS reaches under half of the machine's speed on triangles of a few hundred rows, and packs
// its operands anew for each step. Here a matrix is packed once.

constexpr size_t kWidth = 2 * kLanes;           // rows in a panel
constexpr size_t kTall = kLanes == 16 ? 8 : 4;  // as the registers allow

// Rows that stay in the cache while all the panels pass. A wide neighbourhood as a whole does not.
constexpr size_t kBand = 192;
inline size_t band_end(size_t band, size_t rows) {
  return band + kBand < rows ? band + kBand : rows;
}

// A matrix cut into panels of kWidth rows, each stored column by column. Rows past the last are
// zero, as are columns up to a whole number of vectors.
struct Panels {
  float* data;
  size_t rows, depth;

  float* at(size_t row, size_t column) const {
    return data + (row / kWidth * depth + column) * kWidth + row % kWidth;
  }
};

// The products of a panel's rows with kTall other rows.
struct Tile {
  Floats sums[kTall][2];
};

// Value p of other row r is at others[r * row_step + p * step].
[[gnu::always_inline]] inline Tile multiply(const float* panel, const float* others, size_t depth,
                                            size_t row_step = 1, size_t step = kWidth) {
  Tile tile{};
#pragma GCC unroll 2
  for (size_t p = 0; p < depth; ++p) {
    const Floats low = load(panel + p * kWidth), high = load(panel + p * kWidth + kLanes);
#pragma GCC unroll 8
    for (size_t r = 0; r < kTall; ++r) {
      const float value = others[r * row_step + p * step];
      tile.sums[r][0] += low * value;
      tile.sums[r][1] += high * value;
    }
  }
  return tile;
}

inline void store_pair(float* to, const Floats* pair) {
  store(to, pair[0]);
  store(to + kLanes, pair[1]);
}

// The first `count` values, and then zeros.
inline Floats load_part(const float* from, size_t count) {
  if (count >= kLanes) return load(from);
  float part[kLanes] = {};
  for (size_t i = 0; i < count; ++i) part[i] = from[i];
  return load(part);
}

// The lanes of a and b in turn, from their first halves or their second.
template <int kHalf, int... kLane>
inline Floats zip(Floats a, Floats b, std::integer_sequence<int, kLane...>) {
#ifdef __clang__
  return __builtin_shufflevector(a, b, ((kHalf * kLanes + kLane) / 2 + kLane % 2 * kLanes)...);
#else
  return __builtin_shuffle(a, b, Ints{((kHalf * kLanes + kLane) / 2 + kLane % 2 * kLanes)...});
#endif
}

[[gnu::always_inline]] inline void transpose(Floats (&square)[kLanes]) {
  constexpr std::make_integer_sequence<int, kLanes> lanes;
#pragma GCC unroll 4
  for (size_t round = 1; round < kLanes; round *= 2) {
    Floats zipped[kLanes];
#pragma GCC unroll 8
    for (size_t i = 0; i < kLanes / 2; ++i) {
      zipped[2 * i] = zip<0>(square[i], square[i + kLanes / 2], lanes);
      zipped[2 * i + 1] = zip<1>(square[i], square[i + kLanes / 2], lanes);
    }
#pragma GCC unroll 16
    for (size_t i = 0; i < kLanes; ++i) square[i] = zipped[i];
  }
}

// G, each row times its scale if there are any.
Panels pack_g(const Neighbourhood& hood, const float* scales, float* memory) {
  const size_t dim = hood.points.columns;
  const Panels g{memory, hood.k, round_up(dim, kLanes)};
  for (size_t first = 0; first < round_up(hood.k, kWidth); first += kLanes) {
    const float *rows[kLanes], *next[kLanes];
    Floats scale;
    for (size_t r = 0; r < kLanes; ++r) {
      const size_t at = first + r;
      rows[r] = at < hood.k ? hood.points[hood.near[at]] : hood.query;
      next[r] = at + kLanes < hood.k ? hood.points[hood.near[at + kLanes]] : hood.query;
      scale[r] = scales && at < hood.k ? scales[at] : 1;
    }
    size_t column = 0;
    for (; column + kLanes <= dim; column += kLanes) {
      Floats square[kLanes];
#pragma GCC unroll 16
      for (size_t r = 0; r < kLanes; ++r) {
        square[r] = load(rows[r] + column) - load(hood.query + column);
        __builtin_prefetch(next[r] + column);
      }
      transpose(square);
#pragma GCC unroll 16
      for (size_t c = 0; c < kLanes; ++c) store(g.at(first, column + c), square[c] * scale);
    }
    for (; column < g.depth; ++column) {
      float* to = g.at(first, column);
      store(to, Floats{});
      for (size_t r = 0; column < dim && r < kLanes; ++r) {
        to[r] = (rows[r][column] - hood.query[column]) * scale[r];
      }
    }
  }
  return g;
}

Panels pack_g_transposed(const Neighbourhood& hood, float* memory) {
  const size_t dim = hood.points.columns;
  const Panels gt{memory, dim, hood.k};
  for (size_t first = 0; first < round_up(dim, kWidth); first += kLanes) {
    const size_t start = first < dim ? first : dim;
    const Floats origin = load_part(hood.query + start, dim - start);
    for (size_t i = 0; i < hood.k; ++i) {
      store(gt.at(first, i), load_part(hood.points[hood.near[i]] + start, dim - start) - origin);
    }
  }
  return gt;
}

// The transpose of a square matrix.
void pack_columns(Table<const float> matrix, float* memory) {
  const Panels panels{memory, matrix.columns, matrix.rows};
  for (size_t i = 0; i < matrix.rows; ++i) {
    for (size_t j = 0; j < matrix.columns; ++j) *panels.at(j, i) = matrix[i][j];
  }
}

// The lower triangle of A At, over A's first `depth` columns.
Panels gram_of(const Panels& a, size_t depth, float* memory) {
  const Panels gram{memory, a.rows, round_up(a.rows, kWidth)};
  for (size_t band = 0; band < a.rows; band += kBand) {
    for (size_t i = band; i < a.rows; i += kWidth) {
      for (size_t j = band; j < i + kWidth && j < band_end(band, a.rows); j += kTall) {
        const Tile tile = multiply(a.at(i, 0), a.at(j, 0), depth);
#pragma GCC unroll 8
        for (size_t r = 0; r < kTall; ++r) store_pair(gram.at(i, j + r), tile.sums[r]);
      }
    }
  }
  return gram;
}

// The same, row by row: `out` has a whole number of panels to a row.
void gram_by_rows(const Panels& a, size_t depth, Table<float> out) {
  for (size_t band = 0; band < a.rows; band += kBand) {
    const size_t end = band_end(band, a.rows);
    for (size_t i = 0; i < end; i += kWidth) {
      for (size_t j = i < band ? band : i; j < end; j += kTall) {
        const Tile tile = multiply(a.at(i, 0), a.at(j, 0), depth);
#pragma GCC unroll 8
        for (size_t r = 0; r < kTall; ++r) {
          if (j + r < a.rows) store_pair(out[j + r] + i, tile.sums[r]);
        }
      }
    }
  }
}

double trace_of(const Panels& square) {
  double trace = 0;
  for (size_t i = 0; i < square.rows; ++i) trace += *square.at(i, i);
  return trace;
}

// Makes columns [first, last) of a panel X those of X inv(L)t, given that the earlier ones are.
// If the panel holds L's own rows there, this finds their pivots, and is Cholesky's algorithm.
template <bool kOwnRows>
inline void eliminate(float* panel, const Panels& l, size_t first, size_t last, float* inverses) {
  for (size_t j = first; j < last; j += kTall) {
    const float* rows = l.at(j, 0);
    Tile tile = multiply(panel, rows, j);
#pragma GCC unroll 8
    for (size_t r = 0; r < kTall; ++r) {
      float* column = panel + (j + r) * kWidth;
      Floats* pair = tile.sums[r];
      for (size_t h = 0; h < 2; ++h) {
        pair[h] = load(column + h * kLanes) - pair[h];
#pragma GCC unroll 8
        for (size_t q = 0; q < r; ++q) pair[h] -= tile.sums[q][h] * rows[(j + q) * kWidth + r];
      }
      if constexpr (kOwnRows) {
        store_pair(column, pair);
        inverses[j + r] = j + r < l.rows ? 1 / __builtin_sqrtf(rows[(j + r) * kWidth + r]) : 0;
      }
      for (size_t h = 0; h < 2; ++h) pair[h] *= inverses[j + r];
      store_pair(column, pair);
    }
  }
}

// Overwrites a lower triangle with its Cholesky factor, and gives the inverses of the factor's
// diagonal. They are not finite if there is no factor. Above the diagonal is rounding error.
void factorise(const Panels& a, float* inverses) {
  for (size_t band = 0; band < a.rows; band += kBand) {
    const size_t end = band_end(band, a.rows);
    for (size_t i = band; i < a.rows; i += kWidth) {
      eliminate<false>(a.at(i, 0), a, band, i < end ? i : end, inverses);
      eliminate<true>(a.at(i, 0), a, i, i + kWidth < end ? i + kWidth : end, inverses);
    }
  }
}

// X becomes X inv(L)t.
void divide(const Panels& x, const Panels& l, float* inverses) {
  for (size_t band = 0; band < l.rows; band += kBand) {
    for (size_t i = 0; i < x.rows; i += kWidth) {
      eliminate<false>(x.at(i, 0), l, band, band_end(band, l.rows), inverses);
    }
  }
}

// Solves L Lt x = b, and spoils b. Both are padded to whole panels.
void substitute(const Panels& l, const float* inverses, float* b, float* y, float* x) {
  for (size_t j = 0; j < l.rows; ++j) {
    y[j] = b[j] * inverses[j];
    for (size_t i = j / kLanes * kLanes; i < l.rows; i += kLanes) {
      store(b + i, load(b + i) - load(l.at(i, j)) * y[j]);
    }
  }
  clear(x, l.depth);
  for (size_t j = l.rows; j-- > 0;) {
    Floats sum{};
    for (size_t i = round_up(l.rows, kLanes); i > j;) {
      i -= kLanes;
      sum += load(x + i) * load(l.at(i, j));
    }
    x[j] = (y[j] - total<float>(sum)) * inverses[j];
  }
}
