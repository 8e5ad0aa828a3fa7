"""`python -m kb_assets` is the `kb` command."""

from kb_assets.cli.main import main

if __name__ == "__main__":
    main()
