// The target as its user boxed it, for the box network.
#pragma once

#include "image/region.hpp"
#include "network/box_network.hpp"
#include "tracking/state.hpp"

namespace lassotrack {

struct Fit {
  // How far the left, right, top and bottom edges lie outside a box's, and their expected errors,
  // in shares of its sides.
  std::array<double, 4> steps, spreads;
  // The log odds that the box is on the target.
  double presence;
};

class BoxModel {
 public:
  // Forgets all, and learns that the target fills `box`.
  void learn(const BoxNetwork& network, const Region& region, const Box& box);

  Fit fit(const BoxNetwork& network, const Region& region, const Box& box) const;

  void visit_state(const StateVisitor& visit);

 private:
  CellDictionary dictionary_;
  // The edges that the network gives the very view that was learned. Steps are measured from
  // these, so that its own idea of the object does not replace the user's.
  ViewEdges own_ = own_edges();
};

}  // namespace lassotrack
