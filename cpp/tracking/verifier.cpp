#include "tracking/verifier.hpp"

#include "coding/lasso.hpp"

namespace lassotrack {
namespace {

Row<std::int64_t> two_classes(Index count) {
  Row<std::int64_t> labels(count);
  for (Index i = 0; i < count; ++i) labels[i] = 2 * i / count;
  return labels;
}

Labels labels_in(const Row<std::int64_t>& labels) { return {labels.data(), labels.size()}; }

}  // namespace

Verifier::Verifier(std::shared_ptr<const Describer> describer, std::vector<Dictionary> dictionaries,
                   const VerifierSettings& settings)
    : describer_(std::move(describer)),
      dictionaries_(std::move(dictionaries)),
      settings_(settings) {
  require(describer_ && !dictionaries_.empty(), "expected a describer and at least one dictionary");
  const Index atoms = dictionaries_.front().atoms.rows(),
              samples = dictionaries_.front().samples.rows();
  require(atoms >= 2 && samples % 2 == 0 && settings.permanent_samples >= 0 &&
              samples / 2 > settings.permanent_samples && settings.steps >= 0 &&
              settings.steps <= 100000,
          "a verifier cannot have ", atoms, " atoms, ", samples, " samples of which ",
          settings.permanent_samples, " stay, and ", settings.steps, " steps");
  for (const auto& [D, gram, classifier, kept] : dictionaries_) {
    require(D.rows() == atoms && gram.rows() == atoms && gram.cols() == atoms &&
                classifier.rows() == 2 && classifier.cols() == atoms && kept.rows() == samples &&
                kept.cols() == D.cols(),
            "atoms of ", D.rows(), "x", D.cols(), ", a Gram matrix of ", gram.rows(), "x",
            gram.cols(), ", a classifier of ", classifier.rows(), "x", classifier.cols(),
            " and samples of ", kept.rows(), "x", kept.cols(), " do not agree");
    require(all_finite(D) && all_finite(gram) && all_finite(classifier) && all_finite(kept),
            "a dictionary must be finite");
  }
  atom_labels_ = two_classes(atoms), sample_labels_ = two_classes(samples);
}

void Verifier::require_own(const std::vector<Matrix<float>>& features) const {
  require(features.size() == dictionaries_.size(), "there are ", features.size(), " features for ",
          dictionaries_.size(), " dictionaries");
  for (size_t k = 0; k < features.size(); ++k) {
    require(features[k].cols() == dictionaries_[k].atoms.cols(), "feature ", k + 1, " has ",
            features[k].cols(), " values, but was learned with ", dictionaries_[k].atoms.cols());
  }
}

Verdict Verifier::judge(const Region& region, const std::vector<Pose>& poses) const {
  require(!poses.empty(), "expected at least one pose");
  Verdict verdict{describer_->describe(region, poses, poses.front(), 1),
                  std::vector<float>(poses.size())};
  require_own(verdict.features);
  float weight = 1, total = 0;
  Row<float> correlations;
  for (size_t k = 0; k < dictionaries_.size();
       ++k, total += weight, weight *= float(settings_.later_weight)) {
    const Dictionary& dictionary = dictionaries_[k];
    LassoSolver<float> solver(in(dictionary.gram), {settings_.loss.penalty.lam});
    for (size_t i = 0; i < poses.size(); ++i) {
      correlations.noalias() = verdict.features[k].row(i) * dictionary.atoms.transpose();
      Eigen::RowVector2f scores = Eigen::RowVector2f::Zero();
      solver.solve({correlations.data(), correlations.size()})
          .add_product(dictionary.classifier.transpose(), 1, scores);
      verdict.margins[i] += weight * (scores[0] - scores[1]);
    }
  }
  for (float& margin : verdict.margins) margin /= total;
  return verdict;
}

void Verifier::learn(const Region& region, const Pose& pose, const Verdict& verdict, Index target,
                     const std::vector<Index>& rivals, std::uint64_t seed) {
  require_own(verdict.features);
  const auto judged = [&](Index i) { return i >= 0 && i < Index(verdict.margins.size()); };
  require(judged(target) && std::all_of(rivals.begin(), rivals.end(), judged),
          "the verdict has only ", verdict.margins.size(), " poses");
  Random random(seed);
  const double turn = 2 * kPi * random.uniform();
  const double distance =
      std::lerp(settings_.nearest_background, settings_.farthest_background, random.uniform());
  const Point place = pose.warp().at(distance * std::cos(turn), distance * std::sin(turn));
  const auto background = describer_->describe(region, {pose.at(place[0], place[1])}, pose, 1);
  require_own(background);

  const Index kept = sample_labels_.size() / 2;
  std::vector<Index> slots;
  const auto keep = [&](const std::vector<Matrix<float>>& features, Index row, Index slot) {
    for (size_t k = 0; k < dictionaries_.size(); ++k)
      dictionaries_[k].samples.row(slot) = features[k].row(row);
    slots.push_back(slot);
  };
  keep(verdict.features, target, random.between(settings_.permanent_samples, kept));
  for (const Index rival : rivals) keep(verdict.features, rival, random.between(kept, 2 * kept));
  keep(background, 0, random.between(kept, 2 * kept));

  // The classes take turns, and the new samples come first.
  Row<std::int64_t> order(settings_.steps);
  for (Index i = 0; i < order.size(); ++i)
    order[i] = i < 2 ? slots[i] : random.between(0, kept) + i % 2 * kept;
  const Row<double> rates = Row<double>::Constant(order.size(), settings_.learning_rate);
  std::vector<Modality<float>> modalities;
  for (auto& [atoms, gram, classifier, samples] : dictionaries_)
    modalities.push_back({out(atoms), out(gram), out(classifier), in(samples)});
  mjdl_descend(modalities, labels_in(atom_labels_), labels_in(sample_labels_), labels_in(order),
               {rates.data(), rates.size()}, settings_.loss, 1);
}

void Verifier::visit_state(const StateVisitor& visit) {
  for (size_t k = 0; k < dictionaries_.size(); ++k) {
    auto& [atoms, gram, classifier, samples] = dictionaries_[k];
    const std::string number = std::to_string(k);
    visit("atoms_" + number, atoms), visit("gram_" + number, gram);
    visit("classifier_" + number, classifier), visit("samples_" + number, samples);
  }
}

}  // namespace lassotrack
