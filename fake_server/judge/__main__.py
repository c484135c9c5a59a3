"""`python -m fake_server.judge`: fit the classifiers that ship, after a change to the examples."""

import fake_server
from fake_server.embed import cache
from fake_server.embed.encoder import Encoder
from fake_server.judge import corpus, weights
from fake_server.judge.meaning import widest_model


def main() -> None:
    fake_server.fetch_model()
    encoder = Encoder(cache.prepared(fake_server.DEFAULT_MODEL))
    model = widest_model(encoder)
    examples = corpus.read_examples()
    fitted = {
        weights.WORDING: {**weights.fit_all(examples, None), **weights.fit_prompts(examples, None)},
        weights.shipped_path(model): weights.fit_all(examples, model),
        weights.shipped_prompts_path(encoder.identity): weights.fit_prompts(examples, encoder),
    }
    for stale in set(weights.SHIPPED.glob("*.npz")) - fitted.keys():
        stale.unlink()
    for path, classifiers in fitted.items():
        weights.save(path, classifiers, examples)
        print(f"Fitted {path.name} on {len(examples)} examples.")


if __name__ == "__main__":
    main()
