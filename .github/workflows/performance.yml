# Checks the time, memory, work counters and answers of each pull request, and stores a run for
# each push to main, from which the history is plotted.
# To use it in another repository, copy it and change the values under `env`.
name: performance

on:
  pull_request:
  push:
    branches: [main]

env:
  CONFIG: .github/gate.yaml
  FIMIBENCH: . # What pip installs. In another repository, give a wheel's URL or git+https://...
  DATA_BRANCH: benchmark-data

permissions:
  contents: read

jobs:
  gate:
    if: github.event_name == 'pull_request'
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - run: pip install "$FIMIBENCH"
      # HEAD is the pull request merged into its target, so its first parent lacks only the change.
      - run: fimibench check "$CONFIG" --base HEAD^1 --markdown "$GITHUB_STEP_SUMMARY"

  history:
    if: github.event_name == 'push'
    runs-on: ubuntu-latest
    timeout-minutes: 30
    concurrency: benchmark-data
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - run: pip install "$FIMIBENCH"
      - name: Open the data branch
        run: |
          data="$RUNNER_TEMP/data"
          if git fetch origin "$DATA_BRANCH"; then
            git worktree add --detach "$data" FETCH_HEAD
          else
            git worktree add --detach "$data"
            git -C "$data" switch --orphan "$DATA_BRANCH"
            echo "$GITHUB_SHA" > "$data/pinned"
          fi
      # Runners differ from job to job, so each commit is measured against the one in `pinned`.
      - name: Measure against the pinned revision
        run: |
          data="$RUNNER_TEMP/data"
          status=0
          fimibench check "$CONFIG" --base "$(cat "$data/pinned")" --head "$GITHUB_SHA" \
            --out "$data/runs/$GITHUB_SHA-$GITHUB_RUN_ATTEMPT" || status=$?
          # Status 1 means worse than the pinned revision. The history records that, so the job passes.
          [ "$status" -le 1 ]
      - name: Plot and push
        run: |
          data="$RUNNER_TEMP/data"
          fimibench history "$data/runs" --out "$data/history"
          cd "$data"
          grep -v '^!' history/history.md >> "$GITHUB_STEP_SUMMARY"
          git add --all --force
          git -c user.name='github-actions[bot]' \
            -c user.email='41898282+github-actions[bot]@users.noreply.github.com' \
            commit --message "Measure $GITHUB_SHA"
          git push origin "HEAD:refs/heads/$DATA_BRANCH"
