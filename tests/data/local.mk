check_PROGRAMS += tests/data/serve
tests_data_serve_LDADD =
