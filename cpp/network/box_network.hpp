// The network that places the four edges of the target's box.
//
// A backbone describes a view at 16×16, 8×8 and 4×4 cells, and gives each of the finest a unit key.
// The target is a dictionary: the keys of its first view, pooled to 8×8 atoms. Each cell of a later
// view is coded over them by a softmax, and reads off whether its match lay in the box, where it
// lay, and ten learned values. A head takes these with the colours' contrast, goes down to 4×4 and
// up again, and has each cell vote for each edge with a weight and an offset.
//
// Each thread has one set of buffers, so only its first call allocates.
// bench/fitting/box_network.py is the same network, for training.
#pragma once

#include <map>
#include <span>
#include <string>

#include "network/convolution.hpp"
#include "network/view.hpp"

namespace lassotrack {

struct CellDictionary {
  static constexpr Index kAtoms = 64, kKey = 32, kValues = 16;

  // A column for each atom, and a row of values for each.
  Eigen::Array<float, kKey, kAtoms, Eigen::RowMajor> atoms = decltype(atoms)::Zero();
  Eigen::Array<float, kAtoms, kValues, Eigen::RowMajor> values = decltype(values)::Zero();
  ColourContrast colours = ColourContrast::Zero();
};

struct BoxEstimate {
  // Each edge, and its expected error.
  ViewEdges edges, spreads;
  // The log odds that the view shows the dictionary's object.
  float presence;
};

struct LayerShape {
  const char* name;
  Index inputs, outputs, kernel;
};

class BoxNetwork {
 public:
  static std::span<const LayerShape> shapes();

  // The layers by name, each as Convolution takes it.
  explicit BoxNetwork(const std::map<std::string, Matrix<float>>& layers);

  // The dictionary of a target that lies within these edges.
  CellDictionary learn(const BoxView& view, const ViewEdges& edges) const;

  BoxEstimate estimate(const BoxView& view, const CellDictionary& dictionary) const;

 private:
  struct Workspace;

  Workspace& describe(const BoxView& view) const;

  std::vector<Convolution> layers_;
};

}  // namespace lassotrack
