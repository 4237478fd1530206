C_TESTS += tests/core/test_tasks
