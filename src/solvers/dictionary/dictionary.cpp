#include "solvers/dictionary/dictionary.hpp"

#include "base/parallel.hpp"
#include "numeric/kmeans.hpp"
#include "solvers/dictionary/low_rank.hpp"

namespace vicinal {
namespace {

/// Atoms that are learned together, and the samples that they must explain.
struct AtomGroup {
  Indices atoms;
  Indices samples;
};

/// A group is a class. With an atom per sample a large class is cut into groups, which keeps the
/// cost linear in the samples.
std::vector<AtomGroup> atom_groups(const Classes& atom_classes, const Classes& sample_classes) {
  constexpr Index largest_group = 64;
  const auto atoms = atom_classes.members();
  const auto samples = sample_classes.members();
  std::vector<AtomGroup> groups;
  for (Index c = 0; c < atom_classes.count; ++c) {
    const Index size = std::ssize(atoms[c]);
    if (size != std::ssize(samples[c])) {
      groups.push_back({atoms[c], samples[c]});
      continue;
    }
    const Index pieces = (size + largest_group - 1) / largest_group;
    for (Index piece = 0; piece < pieces; ++piece) {
      const auto cut = [&](const Indices& rows) {
        return Indices(rows.begin() + size * piece / pieces,
                       rows.begin() + size * (piece + 1) / pieces);
      };
      groups.push_back({cut(atoms[c]), cut(samples[c])});
    }
  }
  return groups;
}

/// The codes with each sample's own class taken out, a column for each atom.
Eigen::SparseMatrix<float, Eigen::ColMajor, Index>
foreign_codes(Codes codes, const Classes& sample_classes, const Classes& atom_classes) {
  codes.prune([&](Index sample, Index atom, float) {
    return sample_classes.of[sample] != atom_classes.of[atom];
  });
  return codes;
}

} // namespace

Dictionary join_classes(const std::vector<Mat>& atoms) {
  Classes classes{{}, std::ssize(atoms)};
  for (Index c = 0; c < classes.count; ++c) {
    classes.of.insert(classes.of.end(), atoms[c].rows(), c);
  }
  Mat all(std::ssize(classes.of), atoms.front().cols());
  for (Index first = 0; const Mat& own : atoms) {
    all.middleRows(first, own.rows()) = own;
    first += own.rows();
  }
  return {std::move(all), classes};
}

Dictionary cluster_classes(const MatRef& samples, const Classes& classes, Index atoms_per_class,
                           int seed) {
  const auto members = classes.members();
  std::vector<Mat> centres(classes.count);
  parallel_for(classes.count, [&](Index c) {
    centres[c] = kmeans(take_rows(samples, members[c]), atoms_per_class, Random(seed + c));
  });
  return join_classes(centres);
}

Convergence update_dictionary(Dictionary& dictionary, const MatRef& samples, const Classes& classes,
                              const Codes& codes, const DictionaryStep& step) {
  const auto groups = atom_groups(dictionary.classes, classes);
  const auto foreign = foreign_codes(codes, classes, dictionary.classes);
  std::vector<Convergence> outcomes(groups.size());
  parallel_for(std::ssize(groups), [&](Index g) {
    const AtomGroup& group = groups[g];
    const Mat own_samples = take_rows(samples, group.samples);
    Mat atoms = take_rows(dictionary.atoms, group.atoms);
    LowRankProblem problem{own_samples, {}, {}, step.alpha, step.max_sweeps};
    if (atoms.rows() < own_samples.rows()) {
      problem.codes = step.own_codes(own_samples, atoms);
    }
    if (step.gamma > 0) {
      const auto block = foreign.middleCols(group.atoms.front(), atoms.rows());
      problem.penalty = step.gamma * Mat(block.transpose() * block);
    }
    if (problem.codes.size() > 0 || step.alpha > 0 || step.gamma > 0) {
      outcomes[g] = solve_low_rank(problem, atoms);
      dictionary.atoms.middleRows(group.atoms.front(), atoms.rows()) = atoms;
    }
  });
  Convergence convergence;
  for (const Convergence& outcome : outcomes) {
    convergence.merge(outcome);
  }
  return convergence;
}

} // namespace vicinal
