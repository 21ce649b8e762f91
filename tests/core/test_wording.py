import pytest

from braincurves.core.errors import capitalised


@pytest.mark.parametrize(
    ("label", "shown"),
    [("held-out R²", "Held-out R²"), ("age in RBC", "Age in RBC"), ("fcon1000", "fcon1000")],
)
def test_a_label_gets_a_capital_unless_it_is_a_cohorts_name(label, shown):
    assert capitalised(label) == shown
