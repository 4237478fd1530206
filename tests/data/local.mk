check_PROGRAMS += tests/data/serve
tests_data_serve_LDADD =

EXTRA_DIST += tests/data/releases
