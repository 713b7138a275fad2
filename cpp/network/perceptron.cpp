#include "network/perceptron.hpp"

namespace lassotrack {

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

}  // namespace lassotrack
