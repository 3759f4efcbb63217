"""The `milp` kind: make branching samples with SCIP."""
