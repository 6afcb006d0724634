import csv
import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import numpy as np
import pytest

from lexicons.errors import InputError
from ranking import fetching
from ranking.encoder import Encoder
from tests.support.encoders import WORDS, save_model
from triage import environment

PAIRS = "id,prompt,reply,off_topic\na,Your water?,borehole,?\n=b,Your water?,soldiers,?\nc,Is it safe?,no,?\n"


@pytest.fixture
def run(tmp_path, monkeypatch, command):
    monkeypatch.setattr(environment, "DATA_DIR", tmp_path / "data")
    monkeypatch.chdir(tmp_path)
    (tmp_path / "pairs.csv").write_text(PAIRS)

    return lambda *arguments: list(csv.DictReader(command(*arguments).splitlines()))


def flags(rows):
    return "".join(row["off_topic"] for row in rows)


def test_offtopic_needs_no_data_folder_and_ignores_labels(run, tmp_path):
    rows = run("offtopic", "pairs.csv")
    assert [(row["id"], row["off_topic"]) for row in rows] == [("a", "0"), ("'=b", "1"), ("c", "0")]
    assert list(rows[0]) == ["id", "score", "off_topic"]
    assert not (tmp_path / "data").exists()


def test_labels_move_the_threshold(run, tmp_path):
    labelled = "prompt,reply,off_topic\n" + "Your water?,police,0\n" * 200 + "Your water?,help,1\n"
    (tmp_path / "labelled.csv").write_text(labelled)
    assert flags(run("offtopic", "pairs.csv", "--train", "labelled.csv")) == "000"


def test_an_empty_prompt_is_named_by_its_row(run, tmp_path):
    (tmp_path / "pairs.csv").write_text("prompt,reply\nWater?,yes\n,no\n")
    with pytest.raises(InputError, match=r"3.*prompt is empty"):
        run("offtopic", "pairs.csv")


def test_a_fetched_encoder_is_used_from_then_on(run, tmp_path):
    run("fetch_encoder", save_model(tmp_path / "model"))
    arguments = "offtopic", "pairs.csv", "--language", "zu"  # No starter list knows `borehole` then.
    assert flags(run(*arguments)) == "010"
    assert flags(run(*arguments, "--no-encoder")) == "110"


def test_a_text_has_the_same_vector_in_any_company(run, tmp_path):
    run("fetch_encoder", save_model(tmp_path / "model"))
    encoder, texts = Encoder(tmp_path / "data/encoder"), ["water nurse", "", "soldiers", "well " * 900]
    np.testing.assert_array_equal(encoder.embed(texts), [encoder.embed([text])[0] for text in texts])


def test_a_faulty_model_leaves_the_working_one_in_place(run, tmp_path):
    run("fetch_encoder", save_model(tmp_path / "good"))
    (save_model(tmp_path / "cut") / "onnx/model.onnx").write_text("cut short")
    save_model(tmp_path / "flat", np.ones((len(WORDS), 3)))
    for source, complaint in {
        "cut": "does not run",
        "flat": "alike",
        ".": "needs both",
        "no": "neither",
    }.items():
        with pytest.raises(InputError, match=complaint):
            run("fetch_encoder", source)
    assert flags(run("offtopic", "pairs.csv")) == "010"
    assert [path.name for path in (tmp_path / "data").iterdir()] == ["encoder"]


def test_any_language_beside_english_gets_the_multilingual_model():
    assert fetching.default_model(["en"]) == fetching.ENGLISH_MODEL
    assert fetching.default_model(["en", "fr"]) == fetching.MULTILINGUAL_MODEL


def test_a_model_is_downloaded_by_name(deployment, tmp_path):
    folder = save_model(tmp_path / "model")
    files = {path: (folder / path).read_bytes() for path in ("onnx/model.onnx", "tokenizer.json")}
    tree = [{"type": "file", "path": path, "size": len(body), "oid": "0"} for path, body in files.items()]
    bodies = {f"/small/words/resolve/main/{path}": body for path, body in files.items()}
    bodies["/api/models/small/words/tree/main"] = json.dumps(tree).encode()

    class Hub(BaseHTTPRequestHandler):
        def do_HEAD(self):
            body = bodies.get(self.path.partition("?")[0], b"")
            self.send_response_only(200 if body else 404)
            for name, value in {
                "Content-Length": len(body),
                "ETag": len(body),
                "X-Repo-Commit": "0" * 40,
            }.items():
                self.send_header(name, str(value))
            self.end_headers()
            return body

        def do_GET(self):
            self.wfile.write(self.do_HEAD())

    with HTTPServer(("127.0.0.1", 0), Hub) as hub:
        threading.Thread(target=hub.serve_forever, daemon=True).start()
        deployment.environment |= {
            "HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}",
            "HF_HOME": str(tmp_path),
        }
        deployment.run("fetch_encoder", "small/words")
        refusal = deployment.run("fetch_encoder", "small/absent", check=False).stderr
        hub.shutdown()
    assert (tmp_path / "data/encoder/model.onnx").read_bytes() == files["onnx/model.onnx"]
    assert "Could not download small/absent" in refusal
