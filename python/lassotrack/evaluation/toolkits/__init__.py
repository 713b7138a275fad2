"""Our trackers under the benchmarks' own toolkits."""
