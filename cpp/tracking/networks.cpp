#include "tracking/networks.hpp"

#include "base/buffer.hpp"
#include "base/gemm.hpp"

namespace lassotrack {
namespace {

constexpr Index kSide = EdgeNetwork::kMapSide / 2, kCells = kSide * kSide, kDistances = 10;
static_assert(kCells % kPanel<float> == 0);

using Square = Eigen::Map<Eigen::Array<float, kSide, kSide, Eigen::RowMajor>>;

// The rectified product of a layer and `columns`, whose last row is free for the bias's ones.
Matrix<float> convolved(const Matrix<float>& layer, float* columns) {
  std::fill_n(columns + (layer.cols() - 1) * kCells, kCells, 1.f);
  Matrix<float> product(layer.rows(), kCells);
  multiply<float>({layer.data(), layer.cols()}, {columns, kCells}, {product.data(), kCells},
                  layer.rows(), layer.cols(), kCells);
  return product = product.cwiseMax(0);
}

}  // namespace

Perceptron::Perceptron(std::vector<Matrix<float>> layers) : layers_(std::move(layers)) {
  require(!layers_.empty(), "a perceptron needs a layer");
  for (size_t i = 0; i < layers_.size(); ++i) {
    require(layers_[i].rows() > 0 && layers_[i].cols() > 1 && all_finite(layers_[i]), "layer ", i,
            " is empty or not finite");
    require(i == 0 || layers_[i].cols() == layers_[i - 1].rows() + 1, "layer ", i, " has ",
            layers_[i].cols() - 1, " inputs, which is not what the layer before gives");
  }
}

Matrix<float> Perceptron::apply(const Matrix<float>& rows) const {
  require(rows.cols() == inputs(), "the perceptron takes ", inputs(), " values, not ", rows.cols());
  Matrix<float> results(rows.rows(), outputs());
  Eigen::VectorXf values, next;
  for (Index row = 0; row < rows.rows(); ++row) {
    values = rows.row(row).transpose();
    for (const Matrix<float>& layer : layers_) {
      next = layer.rightCols(1);
      next.noalias() += layer.leftCols(values.size()) * values;
      values = next.cwiseMax(0);
    }
    results.row(row) = next.transpose();
  }
  return results;
}

double Perceptron::recur(std::vector<float> values, std::vector<float>& memory) const {
  const auto count = Index(memory.size());
  require(outputs() == 1 + 2 * count, outputs(), " outputs do not fit a memory of ", count);
  values.insert(values.end(), memory.begin(), memory.end());
  const Eigen::Array<float, 1, Eigen::Dynamic> results =
      apply(RowIn<float>(values.data(), Index(values.size()))).array();
  const auto logistic = [](double odds) { return (1 + std::tanh(odds / 2)) / 2; };
  for (Index i = 0; i < count; ++i)
    memory[i] += float(logistic(results[1 + i])) * (std::tanh(results[1 + count + i]) - memory[i]);
  return logistic(results[0]);
}

EdgeNetwork::EdgeNetwork(std::vector<Matrix<float>> convolutions, std::vector<Matrix<float>> head)
    : convolutions_(std::move(convolutions)), head_(std::move(head)) {
  require(!convolutions_.empty() && convolutions_.size() < kSide, "an edge network cannot have ",
          convolutions_.size(), " convolutions");
  const Index channels = convolutions_.front().rows();
  for (size_t i = 0; i < convolutions_.size(); ++i) {
    const Matrix<float>& layer = convolutions_[i];
    require(all_finite(layer) &&
                (i == 0 || (layer.rows() == channels && layer.cols() == 9 * channels + 1)),
            "convolution ", i, ", of ", layer.rows(), "x", layer.cols(),
            ", is not finite or does not fit ", channels, " channels");
  }
}

Matrix<float> EdgeNetwork::apply(const Matrix<float>& maps, const Matrix<float>& cues) const {
  const Index channels = convolutions_.front().rows(), profile = 2 * channels * kDistances;
  require(4 * maps.rows() + 1 == convolutions_.front().cols() && maps.cols() == 4 * kCells &&
              cues.rows() == 4,
          "maps of ", maps.rows(), "x", maps.cols(), " and cues for ", cues.rows(),
          " edges do not fit the network");
  Buffer columns((std::max(4 * maps.rows(), 9 * channels) + 1) * kCells);
  for (Index line = 0; line < maps.rows() * kMapSide; ++line) {
    const float* from = maps.data() + line * kMapSide;
    const Index y = line % kMapSide;
    float* __restrict to =
        columns.data() + (line / kMapSide * 4 + y % 2 * 2) * kCells + y / 2 * kSide;
    for (Index x = 0; x < kSide; ++x)
      to[x] = 2 * from[2 * x] - 1, to[kCells + x] = 2 * from[2 * x + 1] - 1;
  }
  Matrix<float> features = convolved(convolutions_.front(), columns.data());
  for (Index dilation = 1; dilation < Index(convolutions_.size()); ++dilation) {
    Matrix<float> padded = Matrix<float>::Zero(kSide + 2 * dilation, kSide + 2 * dilation);
    for (Index channel = 0; channel < channels; ++channel) {
      padded.block<kSide, kSide>(dilation, dilation) = Square(features.row(channel).data());
      for (Index tap = 0; tap < 9; ++tap) {
        Square(columns.data() + (9 * channel + tap) * kCells) =
            padded.block<kSide, kSide>(tap / 3 * dilation, tap % 3 * dilation);
      }
    }
    features += convolved(convolutions_[dilation], columns.data());
  }

  Matrix<float> inputs(4, profile + cues.cols());
  inputs.rightCols(cues.cols()) = cues;
  for (Index channel = 0; channel < channels; ++channel) {
    Square map(features.row(channel).data());
    for (Index axis = 0; axis < 2; ++axis) {
      if (axis == 1) map.transposeInPlace();
      // The mean is along the box, and the maximum reaches a little past it.
      Eigen::Array<float, 1, kSide> pooled[] = {map.row(4), map.row(2)};
      for (Index y = 5; y < 12; ++y) pooled[0] += map.row(y);
      for (Index y = 3; y < 14; ++y) pooled[1] = pooled[1].max(map.row(y));
      pooled[0] /= 8;
      for (Index kind = 0; kind < 2; ++kind) {
        const Index at = (kind * channels + channel) * kDistances;
        inputs.row(2 * axis).segment<kDistances>(at) = pooled[kind].head<kDistances>();
        inputs.row(2 * axis + 1).segment<kDistances>(at) =
            pooled[kind].tail<kDistances>().reverse();
      }
    }
  }
  return head_.apply(inputs);
}

}  // namespace lassotrack
