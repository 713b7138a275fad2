#include "tracking/box_model.hpp"

namespace lassotrack {
namespace {

BoxView view_around(const Region& region, const Box& box) {
  BoxView view;
  region.cut(Pose::of_box(box).stretched(2, 2).warp(), {3, kViewSide, kViewSide}, view.data());
  return view;
}

}  // namespace

void BoxModel::learn(const BoxNetwork& network, const Region& region, const Box& box) {
  const BoxView view = view_around(region, box);
  dictionary_ = network.learn(view, own_edges());
  own_ = network.estimate(view, dictionary_).edges;
}

Fit BoxModel::fit(const BoxNetwork& network, const Region& region, const Box& box) const {
  const auto [edges, spreads, presence] = network.estimate(view_around(region, box), dictionary_);
  const ViewEdges steps = (edges - own_) * own_edges().sign();
  return {{steps[0], steps[1], steps[2], steps[3]},
          {spreads[0], spreads[1], spreads[2], spreads[3]},
          presence};
}

void BoxModel::visit_state(const StateVisitor& visit) {
  visit("atoms", dictionary_.atoms), visit("values", dictionary_.values);
  visit("colours", dictionary_.colours), visit("edges", own_);
}

}  // namespace lassotrack
