// What a part of the tracker has learned, for saving, loading and copying it. A part lists its
// state in `visit_state`, by calling the visitor with each array or number and its name.
#pragma once

#include <functional>

#include "base/types.hpp"

namespace lassotrack {

class StateVisitor {
 public:
  using Visit = std::function<void(const std::string& name, MatrixOut<float> values)>;

  explicit StateVisitor(Visit visit) : visit_(std::move(visit)) {}

  void values(const std::string& name, MatrixOut<float> values) const { visit_(name, values); }
  void operator()(const std::string& name, float& value) const { visit_(name, {&value, 1, 1}); }
  template <class Dense>
  void operator()(const std::string& name, Eigen::PlainObjectBase<Dense>& values) const {
    visit_(name, {values.data(), values.rows(), values.cols()});
  }

  // The same, for a member whose names need a prefix.
  StateVisitor within(const std::string& prefix) const {
    return StateVisitor([visit = visit_, prefix](const std::string& name, MatrixOut<float> values) {
      visit(prefix + name, values);
    });
  }

 private:
  Visit visit_;
};

// Moves `mean` towards `value` by `rate`.
template <class Mean, class Value>
void blend_in(Mean&& mean, const Value& value, double rate) {
  mean += float(rate) * (value - mean);
}

inline void require_rate(const char* name, double rate) {
  require(rate >= 0 && rate <= 1, name, " must be from 0 to 1, not ", rate);
}

}  // namespace lassotrack
