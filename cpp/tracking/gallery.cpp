#include "tracking/gallery.hpp"

#include "base/linear_algebra.hpp"

namespace lassotrack {
namespace {

constexpr float kSame = 0.7f;  // the kernel between two sightings of one thing, at least

// No value of a signature is above √½. Its length is padded to whole vectors.
constexpr float kLevels = 360;
constexpr Index kValues = Signature::SizeAtCompileTime, kBytes = (kValues + 31) / 32 * 32;
using Bytes = Eigen::Matrix<std::uint8_t, 1, kBytes>;

std::uint8_t rounded(float value) {
  return std::uint8_t(std::min(std::max(0.f, value), 255.f) + 0.5f);
}

Bytes bytes_of(const Signature& signature) {
  Bytes bytes = Bytes::Zero();
  for (Index i = 0; i < kValues; ++i) bytes[i] = rounded(kLevels * signature[i]);
  return bytes;
}

Portrait mirrored(Portrait portrait) {
  MatrixOut<float>(portrait.data(), 3 * kPortraitShape.height, kPortraitShape.width)
      .rowwise()
      .reverseInPlace();
  return portrait;
}

}  // namespace

Gallery::Gallery(const GallerySettings& settings)
    : settings_(settings),
      samples_(Matrix<std::uint8_t>::Zero(kSlots, kBytes)),
      kernels_(Matrix<float>::Zero(kSlots, kSlots)) {}

Gallery::Slots Gallery::kernels(const Signature& signature) const {
  const Bytes bytes = bytes_of(signature);
  Slots squares;
  for (Index slot = 0; slot < kSlots; ++slot) {
    const std::uint8_t* sample = samples_.row(slot).data();
    std::int32_t sum = 0;
    for (Index i = 0; i < kBytes; ++i) {
      const auto gap = std::int16_t(bytes[i] - sample[i]);
      sum += gap * gap;
    }
    squares[slot] = float(sum);
  }
  return (squares * (-0.5f / (kLevels * kLevels * settings_.width))).max(-30).exp();
}

std::optional<Recognition> Gallery::recognise(const Signature& signature) const {
  if (!knows_target()) return {};
  const Slots near = kernels(signature);
  const auto score = [&](const Slots& weights) {
    return std::clamp((near * weights).sum(), -1.f, 2.f);
  };
  return Recognition{score(weights_), score(strict_weights_)};
}

void Gallery::place(const Region& region, const Pose& pose) {
  const auto learn = [&](const Portrait& portrait, float role) {
    const Signature signature = signature_of(portrait);
    const Slots near = kernels(signature);
    if (role == kTarget) roles_ = (roles_ > kTarget && near > kSame).select(kEmpty, roles_);
    store(signature, near, role, settings_.lag);
  };
  const bool first = !knows_target();
  retract();
  const Portrait portrait = portrait_of(region, pose);
  learn(portrait, kTarget);
  if (first) learn(mirrored(portrait), kTarget);
  for (Index i = 0; i < 9 * first; ++i) {
    const Point place = pose.warp().at(double(i % 3 - 1), double(i / 3 - 1));
    if (i != 4) learn(portrait_of(region, pose.at(place[0], place[1])), kOther);
  }
  solve();
}

void Gallery::add_target(const Portrait& portrait, const Signature& signature,
                         const Recognition& known) {
  const bool lately = (roles_ == kTarget && ages_ < settings_.lag / 2).any();
  if (lately || !(1 - known.strict_score > settings_.least_error)) return;
  const Slots near = kernels(signature);
  roles_ = (roles_ == kPassedOver && near > kSame).select(kEmpty, roles_);
  store(signature, near, kTarget, 0);
  // Only one sample in a lag is mirrored too, since the slots are few.
  if ((roles_ == kTarget && ages_ > 0 && ages_ < settings_.lag).any()) return;
  const Signature mirror = signature_of(mirrored(portrait));
  store(mirror, kernels(mirror), kTarget, 0);
}

void Gallery::add_other(const Signature& signature, const Recognition& known, bool beside_target) {
  if (!((beside_target ? known.score : known.strict_score) > settings_.least_error)) return;
  const Slots near = kernels(signature);
  if (!(roles_ > kTarget && ages_ < settings_.lag && near > kSame).any())
    store(signature, near, beside_target ? kOther : kPassedOver, 0);
}

// An empty slot, or else that of the sample which would be missed least.
Index Gallery::vacancy(float role) const {
  if (role == kTarget && !knows_target()) return 0;
  const Index first = role == kTarget ? 1 : kTargetSlots,
              count = (role == kTarget ? kTargetSlots : kSlots) - first;
  const Slots worth =
      (roles_ == kEmpty)
          .select(-1, (ages_ < settings_.lag)
                          .select(1e3f - ages_, weights_.abs().max(strict_weights_.abs())));
  Index slot;
  worth.segment(first, count).minCoeff(&slot);
  return first + slot;
}

void Gallery::store(const Signature& signature, const Slots& kernels, float role, float age) {
  const Index slot = vacancy(role);
  samples_.row(slot) = bytes_of(signature), roles_[slot] = role, ages_[slot] = age;
  kernels_.row(slot) = kernels.matrix(), kernels_.col(slot) = kernels.matrix().transpose();
  kernels_(slot, slot) = 1, weights_[slot] = strict_weights_[slot] = 0;
}

void Gallery::retract() { roles_ = (ages_ < settings_.lag).select(kEmpty, roles_); }

void Gallery::disown(const Signature& signature) {
  const Slots kept = (roles_ == kTarget && kernels(signature) > kSame).select(kEmpty, roles_);
  roles_.tail<kSlots - 1>() = kept.tail<kSlots - 1>();
}

void Gallery::advance() {
  ages_ = (ages_ + 1).min(settings_.lag);
  if (((ages_ >= settings_.lag).select(roles_, kEmpty) != solved_roles_).any()) solve();
}

Gallery::Slots Gallery::regress(const Eigen::Array<bool, 1, kSlots>& used) const {
  std::vector<Index> slots;
  for (Index slot = 0; slot < kSlots; ++slot) {
    if (used[slot]) slots.push_back(slot);
  }
  const Index count = Index(slots.size());
  Eigen::MatrixXd system(count, count);
  Eigen::VectorXd values(count);
  for (Index j = 0; j < count; ++j) {
    for (Index i = j; i < count; ++i) system(i, j) = kernels_(slots[i], slots[j]);
    system(j, j) += settings_.penalty;
    values[j] = roles_[slots[j]] == kTarget;
  }
  Slots weights = Slots::Zero();
  if (!cholesky_solve(system, values)) return weights;  // a damaged file may give no kernel matrix
  for (Index i = 0; i < count; ++i)
    weights[slots[i]] = std::abs(values[i]) < 1e6 ? float(values[i]) : 0;
  return weights;
}

void Gallery::solve() {
  solved_roles_ = (ages_ >= settings_.lag).select(roles_, kEmpty);
  strict_weights_ = regress(solved_roles_ != kEmpty);
  weights_ = (solved_roles_ == kPassedOver).any()
                 ? regress(solved_roles_ != kEmpty && solved_roles_ != kPassedOver)
                 : strict_weights_;
}

void Gallery::visit_state(const StateVisitor& visit) {
  Matrix<float> samples = samples_.cast<float>();
  visit("samples", samples);
  if (samples != samples_.cast<float>()) samples_ = samples.unaryExpr(&rounded);
  visit("kernels", kernels_), visit("roles", roles_);
  visit("ages", ages_), visit("solved_roles", solved_roles_);
  visit("weights", weights_), visit("strict_weights", strict_weights_);
}

}  // namespace lassotrack
