import json

import pytest

import reprolib as rl

BOX = {"image_id": 7, "category_id": 18, "bbox": [1, 2, 30, 40.5], "segmentation": [[1, 2]]}
MASK = {"image_id": 7, "category_id": 18, "score": 1, "segmentation": {"counts": "0"}}
FILE = {
    "images": [{"id": 9, "height": 200}, {"id": 7, "height": 480}, {"id": 8, "height": 100}],
    "categories": [{"id": 18, "name": "狗"}, {"id": 1, "name": "person"}, {"id": 3, "name": "NA"}],
    "annotations": [BOX, BOX | {"image_id": 9, "category_id": 1, "iscrowd": 1}],
}


@pytest.fixture
def read(tmp_path):
    def call(*contents, **options):
        paths = [tmp_path / f"{number}.json" for number in range(len(contents))]
        for path, content in zip(paths, contents, strict=True):
            text = content if isinstance(content, str) else json.dumps(content, ensure_ascii=False)
            path.write_text(text, encoding="utf-8-sig")
        return rl.read_coco(*paths, **options)

    return call


def test_every_image_and_category_is_kept_and_a_crowd_has_no_box(read):
    scenes = read(FILE, [BOX | {"image_id": 8, "score": 0.25}])
    assert scenes.presence.to_dict("split") == {
        "index": [9, 7, 8],
        "columns": ["狗", "person", "NA"],
        "data": [[0, 1, 0], [1, 0, 0], [0, 0, 0]],
    }
    assert scenes.boxes.to_numpy().tolist() == [[7, "狗", 1, 2, 30, 40.5, 480]]
    assert scenes.windows.to_numpy().tolist() == [[8, "狗", 1, 2, 30, 40.5, 100, 0.25]]


def test_files_without_boxes_or_windows(read):
    scenes = read({key: FILE[key] for key in ("images", "categories")}, [])
    assert repr(scenes) == "<Scenes: 3 images, 3 classes, 0 boxes, 0 windows>"


def test_categories_of_one_name_stay_apart(read):
    twins = [{"id": 18, "name": "bat"}, {"id": 1, "name": "bat"}]
    assert list(read(FILE | {"categories": twins}).presence) == ["bat (18)", "bat (1)"]


@pytest.mark.parametrize("box", [[1, 2, 3, 0], []])
def test_an_empty_box_is_an_error_unless_skipped(read, box):
    flat = FILE | {"annotations": [BOX, BOX | {"category_id": 3, "bbox": box}]}
    with pytest.raises(ValueError, match=r"entry 1 .* height is not above 0; skip_empty"):
        read(flat)
    scenes = read(flat, skip_empty=True)
    assert (len(scenes.boxes), scenes.presence.loc[7].tolist()) == (1, [1, 0, 1])


@pytest.mark.parametrize(
    ("contents", "cause"),
    [
        (["{"], "is not JSON"),
        ([[BOX]], "detection results go second"),
        ([FILE, FILE], "must be a list"),
        ([FILE, [MASK]], "has masks .* but no boxes"),
        ([FILE, [MASK | {"bbox": []}]], "has masks .* but no boxes"),
        ([FILE, [BOX]], "entry 0 has no 'score'"),
        ([FILE, [BOX | {"score": "high"}]], "'score'.*numbers"),
        ([FILE, [BOX | {"score": 1, "image_id": "7"}]], "unknown image_id '7'"),
        ([FILE | {"annotations": [BOX | {"category_id": 0}]}], "unknown category_id 0"),
        ([FILE | {"annotations": [BOX | {"bbox": [1, 2]}]}], "bbox of entry 0"),
        ([FILE | {"images": [{"id": 7}]}], "has no 'height'"),
        ([FILE | {"images": FILE["images"] * 2}], "two have the id 9"),
        ([FILE | {"categories": []}], "categories is empty"),
    ],
)
def test_a_faulty_file_is_refused_with_its_cause(read, contents, cause):
    with pytest.raises(ValueError, match=cause):
        read(*contents)
