"""Whatever is deleted from `cache/`, and whichever process builds it again, no message goes missing."""

import shutil

import pytest

from triage.categories.matrix import cache as matrix_cache
from triage.categories.matrix.cache import current_matrix
from triage.categories.matrix.ledger import touch


def test_any_one_file_can_be_deleted(receive):
    ids = receive("first")
    for name in sorted(file.name for file in current_matrix().folder.iterdir()):
        (current_matrix().folder / name).unlink()
        ids += receive("another")
        assert sorted(current_matrix().message_id) == ids


def test_a_store_whose_making_was_cut_short_is_made_again(receive):
    ids = receive("first")
    folder = current_matrix().folder
    (folder / "header").unlink()
    (folder / "header").touch()
    folder.rename(f"{folder}-left-by-another-process")
    assert current_matrix().message_id.tolist() == ids


@pytest.mark.parametrize("times", [1, 3])
def test_the_folder_can_be_deleted_during_a_catch_up(receive, settings, monkeypatch, times):
    ids = receive("first", "second")
    deletions, changes_since = iter(range(times)), matrix_cache.changes_since

    def delete_first(revision):
        if next(deletions, None) is not None:
            shutil.rmtree(settings.DATA_DIR / "cache")
        return changes_since(revision)

    monkeypatch.setattr(matrix_cache, "changes_since", delete_first)
    touch(ids)
    assert sorted(current_matrix().message_id) == ids


def test_remembered_matches_are_not_used_for_a_build_with_other_rows(water, receive, listed, admin, settings):
    wet, dry = receive("no water", "hello")
    touch([wet])  # A new build puts it last.
    assert listed(admin, lane="unsorted") == [dry]
    shutil.rmtree(settings.DATA_DIR / "cache")
    assert listed(admin, lane="unsorted") == [dry]
    assert current_matrix().message_id.tolist() == [dry, wet]
