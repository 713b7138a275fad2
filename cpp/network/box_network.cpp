#include "network/box_network.hpp"

#include <cmath>

namespace lassotrack {
namespace box_network {

constexpr Index kFine = 16, kMiddle = 8, kCoarse = 4;  // cells across
constexpr Index kAtoms = CellDictionary::kAtoms, kKey = CellDictionary::kKey;
constexpr Index kLearnedValues = 10, kRead = 3 + kLearnedValues, kMaps = kRead + 11, kVotes = 16;
constexpr float kSharpness = 16;  // the softmax's inverse temperature
static_assert(16 % kPanel<float> == 0, "wider panels need the maps of 16 channels padded");

// clang-format off
enum Layer {
  kStem, kFine1, kFine2, kMiddle1, kMiddle2, kCoarse1, kCoarse2, kContext, kMiddleKey, kFineKey,
  kValue, kValuePlace,
  kJoin, kJoinFine, kDown1, kDown2, kBottom1, kBottom2, kUp1, kUp2, kTop1, kTop2, kVote,
};
constexpr LayerShape kShapes[] = {
  {"stem", 3, 16, 3},        {"fine_1", 16, 32, 3},       {"fine_2", 32, 32, 3},
  {"middle_1", 32, 64, 3},   {"middle_2", 64, 64, 3},     {"coarse_1", 64, 96, 3},
  {"coarse_2", 96, 96, 3},   {"context", 96, 64, 1},      {"middle_key", 64, kKey, 1},
  {"fine_key", 32, kKey, 1},
  {"value", 64, kLearnedValues, 1},                       {"value_place", 3, kLearnedValues, 1},
  {"join", kMaps, 32, 1},    {"join_fine", 32, 32, 1},    {"down_1", 32, 64, 3},
  {"down_2", 64, 64, 3},     {"bottom_1", 64, 96, 3},     {"bottom_2", 96, 96, 3},
  {"up_1", 96, 64, 1},       {"up_2", 64, 64, 3},         {"top_1", 64, 32, 1},
  {"top_2", 32, 32, 3},      {"votes", 32, kVotes, 1},
};
// clang-format on

using Key = Eigen::Array<float, 1, kKey>;

Key unit_key(const Key& key) { return key * (1 / std::sqrt(key.square().sum() + 1e-6f)); }

// Writes what each cell reads off the dictionary, and its best similarity to an atom.
void code_cells(FeatureMaps& keys, const CellDictionary& dictionary, FeatureMaps& maps) {
  Eigen::Array<float, kFine, kAtoms, Eigen::RowMajor> codes;
  for (Index y = 0; y < kFine; ++y) {
    for (Index x = 0; x < kFine; ++x) {
      Eigen::Map<Key> key(keys.at(y, x));
      key = unit_key(key);
    }
    multiply<float>({keys.at(y, 0), kKey}, {dictionary.atoms.data(), kAtoms},
                    {codes.data(), kAtoms}, kFine, kKey, kAtoms);
    float best[kFine];
    for (Index x = 0; x < kFine; ++x) {
      auto code = codes.row(x);
      best[x] = code.maxCoeff();
      code = (kSharpness * (code - best[x])).exp();
      code *= 1 / code.sum();
    }
    multiply<float>({codes.data(), kAtoms}, {dictionary.values.data(), CellDictionary::kValues},
                    {maps.at(y, 0), kMaps}, kFine, kAtoms, CellDictionary::kValues);
    for (Index x = 0; x < kFine; ++x) maps.at(y, x)[kRead] = 2 * best[x] - 1;
  }
}

// Writes each cell's place, and the contrast of its four blocks' colours: by the dictionary, and by
// the box that the view was cut around.
void describe_colours(const BoxView& view, const CellDictionary& dictionary, FeatureMaps& maps) {
  const ViewBins bins = view_bins(view);
  const ColourContrast own = colour_contrast(bins, own_edges());
  for (Index y = 0; y < kFine; ++y) {
    for (Index x = 0; x < kFine; ++x) {
      float* cell = maps.at(y, x) + kRead + 1;
      cell[0] = cell_centre(x, kFine), cell[1] = cell_centre(y, kFine);
      for (Index block = 0; block < 4; ++block) {
        const Index bin = bins[(2 * y + block / 2) * kBlockSide + 2 * x + block % 2];
        cell[2 + block] = dictionary.colours[bin], cell[6 + block] = own[bin];
      }
    }
  }
}

// A cell's votes are four weights, four offsets, four log spreads and the presence.
BoxEstimate count_votes(const FeatureMaps& votes) {
  const auto four = [&](Index cell, Index kind) {
    return Eigen::Map<const ViewEdges>(votes.at(cell / kFine, cell % kFine) + 4 * kind);
  };
  ViewEdges most = four(0, 0), total = ViewEdges::Zero(), edges = total, spreads = total;
  for (Index cell = 1; cell < kFine * kFine; ++cell) most = most.max(four(cell, 0));
  float presence = 0;
  for (Index cell = 0; cell < kFine * kFine; ++cell) {
    const float x = cell_centre(cell % kFine, kFine), y = cell_centre(cell / kFine, kFine);
    const ViewEdges weights = (four(cell, 0) - most).max(-40).exp();  // no subnormals
    total += weights, edges += weights * (ViewEdges(x, x, y, y) + 0.25f * four(cell, 1));
    spreads += weights * four(cell, 2), presence += four(cell, 3)[0];
  }
  return {edges / total, (spreads / total - 3).exp(), 4 * presence / (kFine * kFine)};
}

}  // namespace box_network

struct BoxNetwork::Workspace {
  FeatureMaps input{kViewSide, 3}, stem{kViewSide / 2, 16};
  FeatureMaps fine{box_network::kFine, 32}, fine_spare = fine, keys = fine;
  FeatureMaps middle{box_network::kMiddle, 64}, middle_spare = middle;
  FeatureMaps coarse{box_network::kCoarse, 96}, coarse_spare = coarse;
  // Projections, on their way to be doubled.
  FeatureMaps from_middle{box_network::kMiddle, 32}, from_coarse{box_network::kCoarse, 64};
  FeatureMaps maps{box_network::kFine, box_network::kMaps};
  FeatureMaps votes{box_network::kFine, box_network::kVotes};
  FeatureMaps places{box_network::kMiddle, 3}, values{box_network::kMiddle, 16};
};

std::span<const LayerShape> BoxNetwork::shapes() { return box_network::kShapes; }

BoxNetwork::BoxNetwork(const std::map<std::string, Matrix<float>>& layers) {
  for (const auto& [name, inputs, outputs, kernel] : shapes()) {
    require(layers.contains(name), "the box network needs the layer ", name);
    layers_.emplace_back(in(layers.at(name)), inputs, outputs, kernel);
  }
}

BoxNetwork::Workspace& BoxNetwork::describe(const BoxView& view) const {
  using namespace box_network;
  using enum Activation;
  thread_local Workspace work;
  const float mean = view.mean(), gain = 1 / (std::sqrt((view - mean).square().mean()) + 0.03f);
  for (Index y = 0; y < kViewSide; ++y) {
    float* __restrict row = work.input.at(y, 0);
    for (Index x = 0; x < kViewSide; ++x) {
      for (Index c = 0; c < 3; ++c)
        row[3 * x + c] = (view[c * kViewPlane + y * kViewSide + x] - (0.9f * mean + 0.05f)) * gain;
    }
  }
  layers_[kStem].apply(work.input, work.stem, kRectified);
  layers_[kFine1].apply(work.stem, work.fine_spare, kRectified);
  layers_[kFine2].apply(work.fine_spare, work.fine, kRectified, &work.fine_spare);
  layers_[kMiddle1].apply(work.fine, work.middle_spare, kRectified);
  layers_[kMiddle2].apply(work.middle_spare, work.middle, kRectified, &work.middle_spare);
  layers_[kCoarse1].apply(work.middle, work.coarse_spare, kRectified);
  layers_[kCoarse2].apply(work.coarse_spare, work.coarse, kRectified, &work.coarse_spare);
  layers_[kContext].apply(work.coarse, work.from_coarse, kLinear);
  add_doubled(work.from_coarse, work.middle, kRectified);
  layers_[kFineKey].apply(work.fine, work.keys, kLinear);
  layers_[kMiddleKey].apply(work.middle, work.from_middle, kLinear);
  add_doubled(work.from_middle, work.keys, kLinear);
  return work;
}

CellDictionary BoxNetwork::learn(const BoxView& view, const ViewEdges& edges) const {
  using namespace box_network;
  require(edges.abs().maxCoeff() < 100 && edges.allFinite(), "the edges must be near the view");
  Workspace& work = describe(view);
  CellDictionary dictionary;
  for (Index atom = 0; atom < kAtoms; ++atom) {
    const Index y = atom / kMiddle, x = atom % kMiddle;
    Key key = Key::Zero();
    for (Index cell = 0; cell < 4; ++cell)
      key += Eigen::Map<const Key>(work.keys.at(2 * y + cell / 2, 2 * x + cell % 2));
    dictionary.atoms.col(atom) = unit_key(key / 4).transpose();
    float* place = work.places.at(y, x);
    place[0] = 1;
    for (const Index axis : {0, 1}) {
      const float low = edges[2 * axis], high = edges[2 * axis + 1];
      place[0] *= cell_coverage(axis ? y : x, kMiddle, low, high);
      place[1 + axis] =
          (cell_centre(axis ? y : x, kMiddle) - (low + high) / 2) / std::max(high - low, 0.1f);
    }
  }
  layers_[kValue].apply(work.middle, work.values, Activation::kLinear);
  layers_[kValuePlace].apply(work.places, work.values, Activation::kRectified, &work.values);
  for (Index atom = 0; atom < kAtoms; ++atom) {
    float* values = &dictionary.values(atom, 0);
    std::copy_n(work.places.at(atom / kMiddle, atom % kMiddle), 3, values);
    std::copy_n(work.values.at(atom / kMiddle, atom % kMiddle), kLearnedValues, values + 3);
  }
  dictionary.colours = colour_contrast(view_bins(view), edges);
  return dictionary;
}

BoxEstimate BoxNetwork::estimate(const BoxView& view, const CellDictionary& dictionary) const {
  using namespace box_network;
  using enum Activation;
  Workspace& work = describe(view);
  code_cells(work.keys, dictionary, work.maps);
  describe_colours(view, dictionary, work.maps);
  layers_[kJoin].apply(work.maps, work.fine_spare, kLinear);
  layers_[kJoinFine].apply(work.fine, work.fine_spare, kRectified, &work.fine_spare);
  layers_[kDown1].apply(work.fine_spare, work.middle_spare, kRectified, &work.middle);
  layers_[kDown2].apply(work.middle_spare, work.middle, kRectified, &work.middle_spare);
  layers_[kBottom1].apply(work.middle, work.coarse_spare, kRectified, &work.coarse);
  layers_[kBottom2].apply(work.coarse_spare, work.coarse, kRectified, &work.coarse_spare);
  layers_[kUp1].apply(work.coarse, work.from_coarse, kLinear);
  add_doubled(work.from_coarse, work.middle, kRectified);
  layers_[kUp2].apply(work.middle, work.middle_spare, kRectified);
  layers_[kTop1].apply(work.middle_spare, work.from_middle, kLinear);
  add_doubled(work.from_middle, work.fine_spare, kRectified);
  layers_[kTop2].apply(work.fine_spare, work.fine, kRectified);
  layers_[kVote].apply(work.fine, work.votes, kLinear);
  return count_votes(work.votes);
}

}  // namespace lassotrack
