#include "tracking/patch_dictionary.hpp"

#include "base/buffer.hpp"
#include "base/gemm.hpp"

namespace lassotrack {

PatchDictionary::PatchDictionary()
    : atoms_(Matrix<float>::Zero(kAtoms, kValues)), uses_(Matrix<float>::Zero(2, kAtoms)) {}

// The nearest atom d has the greatest x·d − ½‖d‖².
PatchDictionary::Codes PatchDictionary::code(const Matrix<float>& patches) const {
  constexpr Index kBlock = 32;
  static_assert(kBlock % kPanel<float> == 0);
  const Index count = patches.cols();
  require(patches.rows() == kValues && count % kBlock == 0, "cannot code ", count, " patches of ",
          patches.rows(), " values");
  const Eigen::Matrix<float, kAtoms, 1> offsets = 0.5f * atoms_.rowwise().squaredNorm();
  Row<float> nearest(count), scores(count);
  for (Index first = 0; first < count; first += kBlock) {
    float products[kAtoms * kBlock];
    multiply<float>({atoms_.data(), kValues}, {patches.data() + first, count}, {products, kBlock},
                    kAtoms, kValues, kBlock);
    constexpr Index kPackets = kBlock / kLanes<float>;
    Packet<float> best[kPackets], which[kPackets];
    std::fill_n(best, kPackets, broadcast(-INFINITY)), std::fill_n(which, kPackets, broadcast(0.f));
    for (int atom = 0; atom < kAtoms; ++atom) {
      LASSOTRACK_UNROLL
      for (Index i = 0; i < kPackets; ++i) {
        const auto score = simd::psub(load(products + atom * kBlock + i * kLanes<float>),
                                      broadcast(offsets[atom]));
        which[i] = simd::pselect(simd::pcmp_lt(best[i], score), broadcast(float(atom)), which[i]);
        best[i] = simd::pmax(best[i], score);
      }
    }
    for (Index i = 0; i < kPackets; ++i) {
      store(nearest.data() + first + i * kLanes<float>, which[i]),
          store(scores.data() + first + i * kLanes<float>, best[i]);
    }
  }
  scores *= -2;
  for (Index k = 0; k < kValues; ++k) scores += patches.row(k).cwiseAbs2();
  return {nearest.cast<std::int32_t>(), scores};
}

Row<float> PatchDictionary::probability(const Codes& codes) const {
  constexpr float kUnseen = 3e-4f;
  const auto target = uses_.row(0).array().abs(), surround = uses_.row(1).array().abs();
  const Row<float> table = (target + kUnseen) / (target + surround + 3 * kUnseen);
  return table(codes.atoms);
}

void PatchDictionary::learn(const Matrix<float>& patches, const Codes& codes,
                            const Row<float>& target, const Row<float>& surround, double rate) {
  require_rate("the patch rate", rate);
  Matrix<float> uses = Matrix<float>::Zero(2, kAtoms), sums = Matrix<float>::Zero(kAtoms, kValues);
  const Row<float> weights = target + surround;
  // Out of order, since neighbours often share an atom, and each would wait for the last.
  constexpr Index kStride = 37;
  for (Index start = 0; start < kStride; ++start) {
    for (Index i = start; i < patches.cols(); i += kStride) {
      const Index atom = codes.atoms[i];
      uses(0, atom) += target[i], uses(1, atom) += surround[i];
      for (Index k = 0; k < kValues; ++k) sums(atom, k) += weights[i] * patches(k, i);
    }
  }
  blend_in(uses_, uses, rate);
  uses_ = uses_.cwiseMax(1e-9f);
  for (Index atom = 0; atom < kAtoms; ++atom) {
    const float now = uses.col(atom).sum(), share = float(rate) / uses_.col(atom).sum();
    atoms_.row(atom) += share * (sums.row(atom) - now * atoms_.row(atom));
  }
  Index idle, worst;
  if (uses_.colwise().sum().minCoeff(&idle) < 0.1f / kAtoms) {
    (codes.errors.array() * weights.array()).maxCoeff(&worst);
    atoms_.row(idle) = patches.col(worst).transpose();
    uses_.col(idle).setConstant(0.1f / kAtoms);
  }
}

void PatchDictionary::start(const Matrix<float>& patches, const Row<float>& target,
                            const Row<float>& surround) {
  const Row<float> weights =
      (target + surround) * (float(kAtoms) / std::max(target.sum() + surround.sum(), 1e-9f));
  atoms_.setZero();
  float passed = 0;
  for (Index i = 0, atom = 0; i < patches.cols(); ++i) {
    for (passed += weights[i]; atom < kAtoms && float(atom) + 0.5f < passed; ++atom)
      atoms_.row(atom) = patches.col(i).transpose();
  }
  for (int round = 0; round < 4; ++round) learn(patches, code(patches), target, surround, 1);
}

void PatchDictionary::visit_state(const StateVisitor& visit) {
  visit("patch_atoms", atoms_), visit("patch_uses", uses_);
}

}  // namespace lassotrack
