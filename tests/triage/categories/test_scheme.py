import pytest

from triage.accounts.models import User
from triage.categories.access.visibility import memberships
from triage.categories.models import Category
from triage.categories.scheme import in_tree_order, with_ancestors, with_descendants


@pytest.fixture
def tree(db):
    made = {None: None}
    for name, parent in [
        ("wash", None),
        ("water", "wash"),
        ("dirty", "water"),
        ("soap", "wash"),
        ("food", None),
    ]:
        made[name] = Category.objects.create(name=name, slug=name, parent=made[parent])
    return made


def names(categories):
    return [category.name for category in categories]


def test_the_tree_costs_only_the_list_of_categories(tree, django_assert_num_queries):
    user = User.objects.create(username="amina")
    with django_assert_num_queries(1):
        listed = {category.name: category for category in memberships(user)}
        assert names(with_descendants(listed["wash"])) == ["wash", "soap", "water", "dirty"]
        assert names(with_ancestors(listed["dirty"])) == ["dirty", "water", "wash"]
        ordered = [(each.name, each.depth) for each in in_tree_order(listed.values())]
    assert ordered == [("food", 0), ("wash", 0), ("soap", 1), ("water", 1), ("dirty", 2)]


def test_any_other_category_finds_its_descendants_in_one_query(tree, django_assert_num_queries):
    with django_assert_num_queries(1):
        assert names(with_descendants(tree["wash"])) == ["wash", "soap", "water", "dirty"]


def test_a_category_whose_parent_is_left_out_is_at_the_top(tree):
    ordered = in_tree_order([tree["dirty"], tree["food"], tree["water"]])
    assert [(each.name, each.depth) for each in ordered] == [("food", 0), ("water", 0), ("dirty", 1)]
