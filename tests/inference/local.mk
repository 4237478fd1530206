C_TESTS += tests/inference/test_inference
