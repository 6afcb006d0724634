"""Add a pretrained sentence encoder, which the screen and off-topic detection use from then on."""

from argparse import ArgumentParser, Namespace


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "source",
        nargs="?",
        metavar="NAME or FOLDER",
        help="a model on Hugging Face, or a folder with model.onnx and tokenizer.json "
        "(default: a multilingual model, or an English one if TRIAGE_LANGUAGES is only en)",
    )


def run(options: Namespace) -> None:
    from ranking.fetching import default_model, install_encoder
    from triage.environment import DATA_DIR, LANGUAGES

    source = options.source or default_model(LANGUAGES)
    print(f"Installed {source} in {install_encoder(source, DATA_DIR)}")
