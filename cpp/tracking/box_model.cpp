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
  dictionary_ = network.learn(view_around(region, box), own_edges()), learned_ = 1;
  first_ = dictionary_.colours;
}

void BoxModel::adapt(const Region& region, const Box& box, float rate, float share) {
  blend_in(dictionary_.colours,
           share * colour_contrast(view_bins(view_around(region, box)), own_edges()) +
               (1 - share) * first_, rate);
}

Fit BoxModel::fit(const BoxNetwork& network, const Region& region, const Box& box) const {
  const auto [edges, spreads, presence] = network.estimate(view_around(region, box), dictionary_);
  const ViewEdges steps = (edges - own_edges()) * own_edges().sign();
  return {{steps[0], steps[1], steps[2], steps[3]},
          {spreads[0], spreads[1], spreads[2], spreads[3]},
          presence};
}

void BoxModel::visit_state(const StateVisitor& visit) {
  visit("atoms", dictionary_.atoms), visit("values", dictionary_.values);
  visit("colours", dictionary_.colours), visit("learned", learned_);
}

}  // namespace lassotrack
