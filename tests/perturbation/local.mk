C_TESTS += tests/perturbation/test_perturbations
