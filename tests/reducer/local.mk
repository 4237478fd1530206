C_TESTS += tests/reducer/test_reducers
