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
          submodules: recursive
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - run: pip install "$FIMIBENCH"
      # Valgrind profiles commands. Without it, a failure is reported with no profile.
      - run: sudo apt-get update && sudo apt-get install --yes valgrind
        continue-on-error: true
      # HEAD is the pull request merged into its target, so its first parent lacks only the change.
      - run: fimibench check "$CONFIG" --base HEAD^1 --profile --markdown "$GITHUB_STEP_SUMMARY"

  # Jobs of several pushes may run at once. A concurrency group would cancel some of them.
  history:
    if: github.event_name == 'push'
    runs-on: ubuntu-latest
    timeout-minutes: 30
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
          submodules: recursive
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - run: pip install "$FIMIBENCH"
      # Runners differ from job to job, so each commit is measured against the one in `pinned`.
      - name: Measure against the pinned revision
        id: check
        run: |
          pinned="$GITHUB_SHA"
          if git fetch origin "$DATA_BRANCH"; then
            pinned=$(git show FETCH_HEAD:pinned)
          fi
          status=0
          fimibench check "$CONFIG" --base "$pinned" --head "$GITHUB_SHA" \
            --out "$RUNNER_TEMP/run" --markdown "$GITHUB_STEP_SUMMARY" || status=$?
          echo "status=$status" >> "$GITHUB_OUTPUT"
      # If another job pushes first, this one starts again from what that job has pushed.
      - name: Record the run and plot the history
        run: |
          data="$RUNNER_TEMP/data"
          test -s "$RUNNER_TEMP/run/measurements.jsonl" # Otherwise the step above says why not.
          for attempt in $(seq 10); do
            if git fetch origin "$DATA_BRANCH"; then
              git worktree add --detach "$data" FETCH_HEAD
            else
              git worktree add --detach "$data"
              git -C "$data" switch --orphan "$DATA_BRANCH-$attempt"
              echo "$GITHUB_SHA" > "$data/pinned"
            fi
            mkdir -p "$data/runs"
            cp -R "$RUNNER_TEMP/run" "$data/runs/$GITHUB_SHA-$GITHUB_RUN_ID-$GITHUB_RUN_ATTEMPT"
            git fetch origin # Another job may have recorded a commit that is newer than this clone.
            fimibench history "$data/runs" --out "$data/history"
            git -C "$data" add --all --force
            git -C "$data" -c user.name='github-actions[bot]' \
              -c user.email='41898282+github-actions[bot]@users.noreply.github.com' \
              commit --message "Measure $GITHUB_SHA"
            if git push origin "$(git -C "$data" rev-parse HEAD):refs/heads/$DATA_BRANCH"; then
              { echo; grep -v '^!' "$data/history/history.md"; } >> "$GITHUB_STEP_SUMMARY"
              exit 0
            fi
            git worktree remove --force "$data"
            sleep $((RANDOM % 10))
          done
          exit 1
      # The history shows what is slower than the pinned revision, so that does not fail the job.
      - name: Fail if an answer is wrong
        if: steps.check.outputs.status == '3'
        run: exit 3
