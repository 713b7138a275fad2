#include "coding/gram.hpp"

#include <algorithm>
#include <numeric>

#include "base/parallel.hpp"
#include "coding/row_products.hpp"

namespace lassotrack {
namespace {

// A thread keeps its rows from one signal to the next until they hold this many values.
constexpr Index kKeptRowValues = Index(1) << 21;
// A row of this many multiply-adds takes long enough to look at the clock after it.
constexpr Index kSlowRow = Index(1) << 18;

// all_finite, without its wait for each addition: x − x has no bit set unless x is not finite.
template <class Scalar>
bool panels_are_finite(const Matrix<Scalar>& values) {
  Packet<Scalar> bits = broadcast(Scalar(0));
  for (Index i = 0; i < values.size(); i += kPanel<Scalar>) {
    const auto low = load(values.data() + i), high = load(values.data() + i + kLanes<Scalar>);
    bits = simd::por(bits, simd::por(simd::psub(low, low), simd::psub(high, high)));
  }
  return simd::predux(bits) == 0;
}

}  // namespace

template <class Scalar>
Matrix<Scalar> gram_matrix(MatrixIn<Scalar> atoms, const PackedAtoms<Scalar>& packed, int threads) {
  const Index count = atoms.rows();
  Matrix<Scalar> gram(count, count);
  parallel_for(count, kSignalBlock, threads, [&](Index begin, Index end) {
    // A block of the lower triangle, and its mirror image.
    const Matrix<Scalar> block = packed.correlate(rows_between(atoms, begin, end), end);
    require(all_finite(block), "D must be finite, and small enough to square");
    gram.block(begin, 0, end - begin, end) = block.leftCols(end);
    gram.block(0, begin, begin, end - begin) = block.leftCols(begin).transpose();
  });
  return gram;
}

template <class Scalar>
Matrix<Scalar> Dictionary<Scalar>::correlate(MatrixIn<Scalar> signals) const {
  Matrix<Scalar> products;
  if (packed) {
    products = packed->correlate(signals);
  } else {
    products.resize(signals.rows(), round_up(atoms.rows(), kPanel<Scalar>));
    for (Index i = 0; i < signals.rows(); ++i) {
      correlate_in_place(atoms, signals.row(i).data(), products.row(i).data());
    }
  }
  require(panels_are_finite(products), "X must be finite, and small enough to multiply by D");
  return products;
}

// Without the Gram matrix, a few signals on many atoms are already worth sharing between threads.
template <class Scalar>
Index Dictionary<Scalar>::block() const {
  return gram || atoms.size() < kSlowRow ? kSignalBlock : 6;
}

template <class Scalar>
GramRows<Scalar>::GramRows(const Dictionary<Scalar>& dictionary) : dictionary_(dictionary) {
  if (!dictionary.gram) row_of_.resize(dictionary.atoms.rows());
  entries_.resize(dictionary.atoms.cols());
  std::iota(entries_.begin(), entries_.end(), 0);
}

template <class Scalar>
bool GramRows<Scalar>::restart(const std::uint8_t* mask) {
  const Index dim = dictionary_.atoms.cols();
  const bool changed = mask && !(mask_ && std::equal(mask, mask + dim, mask_));
  if (changed) {
    mask_ = mask;
    entries_.resize(dim);
    Index observed = 0;
    for (Index k = 0; k < dim; ++k) entries_[observed] = k, observed += mask[k] != 0;
    entries_.resize(observed);
  }
  if (changed || Index(held_.size() * row_of_.size()) > kKeptRowValues) forget();
  return changed;
}

template <class Scalar>
void GramRows<Scalar>::forget() {
  for (const Index atom : held_) row_of_[atom] = nullptr;
  held_.clear();
}

template <class Scalar>
const Scalar* GramRows<Scalar>::row(Index atom) {
  if (row_of_[atom]) return row_of_[atom];
  const MatrixIn<Scalar>& atoms = dictionary_.atoms;
  if (held_.size() == rows_.size()) rows_.emplace_back(round_up(atoms.rows(), kPanel<Scalar>));
  Scalar* fresh = rows_[held_.size()].data();
  if (const auto& columns = dictionary_.columns) {
    const Index width = columns->cols();
    std::fill_n(fresh, width, 0);
    add_rows<Scalar>({columns->data(), width}, entries_, atoms.row(atom).data(), width, fresh);
  } else {
    correlate_in_place(atoms, atoms.row(atom).data(), fresh);
    ++*dictionary_.rows_computed;
  }
  fresh[atom] += dictionary_.l2;
  if (atoms.size() >= kSlowRow) poll_interrupt();
  held_.push_back(atom);
  return row_of_[atom] = fresh;
}

template <class Scalar>
void GramRows<Scalar>::squared_lengths(Row<Scalar>& squares) const {
  const Matrix<Scalar>& columns = *dictionary_.columns;
  squares.setZero(columns.cols());
  add_squared_rows<Scalar>({columns.data(), columns.cols()}, entries_, columns.cols(),
                           squares.data());
}

template Matrix<float> gram_matrix(MatrixIn<float>, const PackedAtoms<float>&, int);
template Matrix<double> gram_matrix(MatrixIn<double>, const PackedAtoms<double>&, int);
template struct Dictionary<float>;
template struct Dictionary<double>;
template class GramRows<float>;
template class GramRows<double>;

}  // namespace lassotrack
