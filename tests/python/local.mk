# One program runs all the files here, since importing scikit-learn takes longer than most tests.
TESTS += tests/python/run
EXTRA_DIST += tests/python
AM_TESTS_ENVIRONMENT = export PYTHON='$(PYTHON)' FOSCHIA_BUILD='$(abs_builddir)';
