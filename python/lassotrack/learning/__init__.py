"""Dictionary learning: K-SVD, task-driven (MJDL) and Fisher-regularised."""
