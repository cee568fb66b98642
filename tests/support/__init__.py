"""What several test files share. pytest's `pythonpath` makes it importable from every folder of tests."""

import pytest

# So that a failed assertion in these modules shows its values, as one in a test does.
pytest.register_assert_rewrite("support.chromium", "support.fake_server", "support.papers", "support.reviewing")
