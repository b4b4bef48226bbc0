# Deliveries to a GitHub App that is installed on one repository.
provider: github
run:
  began: <iso>
  # Seven digits, so that two runs almost never share a pull request.
  n: <number 7>
  pull_id: <number 10>
  issue_id: <number 10>
  comment_id: <number 10>
  review_id: <number 10>
  check_id: <number 11>
  suite_id: <number 11>
  run_id: <number 11>
  release_id: <number 9>
  base_sha: <hex 40>
  head_sha: <hex 40>
  before_sha: <base_sha>
  branch: keep-the-basket-<hex 6>
  node: kwDO<alnum 12>
values:
  headers:
    User-Agent: GitHub-Hookshot/<hex 7>
    Accept: "*/*"
    X-GitHub-Delivery: <uuid>
    X-GitHub-Event: <family>
    X-GitHub-Hook-ID: <hook_id>
    X-GitHub-Hook-Installation-Target-ID: 910001
    X-GitHub-Hook-Installation-Target-Type: integration
  body:
    action: <action>
    <<: <payload>
    repository: <repository>
    sender: <sender>
    installation: {id: 52000001, node_id: MDIzOkluc3RhbGxhdGlvbjUyMDAwMDAx}
  payload: {}
  hook_id: 480000001
  sender: <author>

  api: https://api.github.com/repos/example/shop
  web: https://github.com/example/shop
  long_ago: "2024-03-04T09:30:00Z"
  title: Keep the basket after signing in
  owner: <user example 7000001 Organization>
  author: <user example-author 7000002 User>
  reviewer: <user example-reviewer 7000003 User>
  user:
    login: <1>
    id: <2>
    node_id: U_kgDO<2>
    avatar_url: https://avatars.githubusercontent.com/u/<2>?v=4
    gravatar_id: ""
    url: https://api.github.com/users/<1>
    html_url: https://github.com/<1>
    followers_url: https://api.github.com/users/<1>/followers
    following_url: "https://api.github.com/users/<1>/following{/other_user}"
    gists_url: "https://api.github.com/users/<1>/gists{/gist_id}"
    starred_url: "https://api.github.com/users/<1>/starred{/owner}{/repo}"
    subscriptions_url: https://api.github.com/users/<1>/subscriptions
    organizations_url: https://api.github.com/users/<1>/orgs
    repos_url: https://api.github.com/users/<1>/repos
    events_url: "https://api.github.com/users/<1>/events{/privacy}"
    received_events_url: https://api.github.com/users/<1>/received_events
    type: <3>
    site_admin: false
  short_repository:
    id: 800000001
    node_id: R_kgDOL68IAQ
    name: shop
    full_name: example/shop
    private: false
    owner: <owner>
    html_url: <web>
    description: A shop that sells tea
    fork: false
    url: <api>
    forks_url: <api>/forks
    keys_url: "<api>/keys{/key_id}"
    collaborators_url: "<api>/collaborators{/collaborator}"
    teams_url: <api>/teams
    hooks_url: <api>/hooks
    issue_events_url: "<api>/issues/events{/number}"
    events_url: <api>/events
    assignees_url: "<api>/assignees{/user}"
    branches_url: "<api>/branches{/branch}"
    tags_url: <api>/tags
    blobs_url: "<api>/git/blobs{/sha}"
    git_tags_url: "<api>/git/tags{/sha}"
    git_refs_url: "<api>/git/refs{/sha}"
    trees_url: "<api>/git/trees{/sha}"
    statuses_url: "<api>/statuses/{sha}"
    languages_url: <api>/languages
    stargazers_url: <api>/stargazers
    contributors_url: <api>/contributors
    subscribers_url: <api>/subscribers
    subscription_url: <api>/subscription
    commits_url: "<api>/commits{/sha}"
    git_commits_url: "<api>/git/commits{/sha}"
    comments_url: "<api>/comments{/number}"
    issue_comment_url: "<api>/issues/comments{/number}"
    contents_url: "<api>/contents/{+path}"
    compare_url: "<api>/compare/{base}...{head}"
    merges_url: <api>/merges
    archive_url: "<api>/{archive_format}{/ref}"
    downloads_url: <api>/downloads
    issues_url: "<api>/issues{/number}"
    pulls_url: "<api>/pulls{/number}"
    milestones_url: "<api>/milestones{/number}"
    notifications_url: "<api>/notifications{?since,all,participating}"
    labels_url: "<api>/labels{/name}"
    releases_url: "<api>/releases{/id}"
    deployments_url: <api>/deployments
  repository: {
    <<: <short_repository>, created_at: <long_ago>, updated_at: <began>, pushed_at: <began>,
    git_url: "git://github.com/example/shop.git", ssh_url: "git@github.com:example/shop.git", clone_url: <web>.git, svn_url: <web>,
    homepage, size: 412, stargazers_count: 12, watchers_count: 12, language: TypeScript, has_issues: true, has_projects: true,
    has_downloads: true, has_wiki: false, has_pages: false, has_discussions: false, forks_count: 2, mirror_url, archived: false,
    disabled: false, open_issues_count: 3, license, allow_forking: true, is_template: false, web_commit_signoff_required: false,
    topics: [], visibility: public, forks: 2, open_issues: 3, watchers: 12, default_branch: main, custom_properties: {}}
  label: {id: 6600000001, node_id: LA_kwDOL68IAc8AAAABiWQ, url: <api>/labels/bug, name: bug, color: d73a4a, default: true, description}
  no_reactions: {total_count: 0, "+1": 0, "-1": 0, laugh: 0, hooray: 0, confused: 0, heart: 0, rocket: 0, eyes: 0}
  committer: {name: Alex Author, email: author@example.com}
  short_commit: {id: <head_sha>, tree_id: <hex 40>, message: <title>, timestamp: <began>, author: <committer>, committer: <committer>}
  commit: {<<: <short_commit>, distinct: true, url: <web>/commit/<head_sha>, added: [], removed: [], modified: [src/basket.ts]}

  # Reviews carry this shorter form.
  short_pull: {
    url: <api>/pulls/<n>, id: <pull_id>, node_id: PR_<node>, html_url: <web>/pull/<n>, diff_url: <web>/pull/<n>.diff,
    patch_url: <web>/pull/<n>.patch, issue_url: <api>/issues/<n>, number: <n>, state: open, locked: false, title: <title>,
    user: <author>, body: The basket was emptied when its owner signed in., created_at: <began>, updated_at: <iso>, closed_at,
    merged_at, merge_commit_sha, assignee, assignees: [], requested_reviewers: [], requested_teams: [], labels: [], milestone,
    draft: false, commits_url: <api>/pulls/<n>/commits, review_comments_url: <api>/pulls/<n>/comments,
    review_comment_url: "<api>/pulls/comments{/number}", comments_url: <api>/issues/<n>/comments, statuses_url: <api>/statuses/<head_sha>,
    head: {label: "example:<branch>", ref: <branch>, sha: <head_sha>, user: <owner>, repo: <repository>},
    base: {label: "example:main", ref: main, sha: <base_sha>, user: <owner>, repo: <repository>},
    _links: {
      self: {href: <api>/pulls/<n>}, html: {href: <web>/pull/<n>}, issue: {href: <api>/issues/<n>},
      comments: {href: <api>/issues/<n>/comments}, review_comments: {href: <api>/pulls/<n>/comments},
      review_comment: {href: "<api>/pulls/comments{/number}"}, commits: {href: <api>/pulls/<n>/commits},
      statuses: {href: <api>/statuses/<head_sha>}},
    author_association: MEMBER, auto_merge, active_lock_reason}
  pull: {
    <<: <short_pull>, merged: false, mergeable, rebaseable, mergeable_state: unknown, merged_by, comments: 0, review_comments: 0,
    maintainer_can_modify: false, commits: 1, additions: 24, deletions: 3, changed_files: 1}
  review: {
    id: <review_id>, node_id: PRR_kwDO<review_id>, user: <reviewer>, body: Looks good., commit_id: <head_sha>, submitted_at: <iso>,
    state: approved, html_url: "<web>/pull/<n>#pullrequestreview-<review_id>", pull_request_url: <api>/pulls/<n>,
    author_association: MEMBER,
    _links: {html: {href: "<web>/pull/<n>#pullrequestreview-<review_id>"}, pull_request: {href: <api>/pulls/<n>}}}
  review_comment: {
    url: <api>/pulls/comments/<comment_id>, pull_request_review_id: <review_id>, id: <comment_id>, node_id: PRRC_<node>,
    diff_hunk: "@@ -8,1 +8,1 @@\n-  basket = []\n+  basket = merge(basket, saved)", path: src/basket.ts, position: 2,
    original_position: 2, commit_id: <head_sha>, original_commit_id: <head_sha>, user: <reviewer>, body: "What if nothing was saved?",
    created_at: <iso>, updated_at: <iso>, html_url: "<web>/pull/<n>#discussion_r<comment_id>", pull_request_url: <api>/pulls/<n>,
    author_association: MEMBER,
    _links: {
      self: {href: <api>/pulls/comments/<comment_id>}, html: {href: "<web>/pull/<n>#discussion_r<comment_id>"},
      pull_request: {href: <api>/pulls/<n>}},
    reactions: {url: <api>/pulls/comments/<comment_id>/reactions, <<: <no_reactions>},
    start_line, original_start_line, start_side, line: 8, original_line: 8, side: RIGHT}
  issue: {
    url: <api>/issues/<n>, repository_url: <api>, labels_url: "<api>/issues/<n>/labels{/name}", comments_url: <api>/issues/<n>/comments,
    events_url: <api>/issues/<n>/events, html_url: <web>/issues/<n>, id: <issue_id>, node_id: I_<node>, number: <n>,
    title: The basket forgets items, user: <author>, labels: [], state: open, locked: false, assignee, assignees: [], milestone,
    comments: 0, created_at: <began>, updated_at: <iso>, closed_at, author_association: MEMBER, active_lock_reason,
    body: The basket was emptied when its owner signed in., reactions: {url: <api>/issues/<n>/reactions, <<: <no_reactions>},
    timeline_url: <api>/issues/<n>/timeline, performed_via_github_app, state_reason}
  comment: {
    url: <api>/issues/comments/<comment_id>, html_url: "<web>/issues/<n>#issuecomment-<comment_id>", issue_url: <api>/issues/<n>,
    id: <comment_id>, node_id: IC_<node>, user: <author>, created_at: <iso>, updated_at: <iso>, author_association: MEMBER,
    body: It also happens with an empty basket., reactions: {url: <api>/issues/comments/<comment_id>/reactions, <<: <no_reactions>},
    performed_via_github_app}

  app: {
    id: 910001, slug: example-ci, node_id: A_kwDOAGrPwc4ADeKx, owner: <owner>, name: Example CI, description: Runs the tests,
    external_url: "https://ci.example.com", html_url: "https://github.com/apps/example-ci", created_at: <long_ago>, updated_at: <long_ago>}
  repository_link: {id: 800000001, url: <api>, name: shop}
  pull_link: {
    url: <api>/pulls/<n>, id: <pull_id>, number: <n>, head: {ref: <branch>, sha: <head_sha>, repo: <repository_link>},
    base: {ref: main, sha: <base_sha>, repo: <repository_link>}}
  # The state of a check, a suite, a workflow run or a job.
  progress: {status: queued, conclusion}
  started: <began>
  short_suite: {
    id: <suite_id>, node_id: CS_kwDO<suite_id>, head_branch: <branch>, head_sha: <head_sha>, <<: <progress>,
    url: <api>/check-suites/<suite_id>, before: <before_sha>, after: <head_sha>, pull_requests: [<pull_link>], app: <app>,
    created_at: <started>, updated_at: <iso>}
  suite: {<<: <short_suite>, latest_check_runs_count: 1, check_runs_url: <api>/check-suites/<suite_id>/check-runs, head_commit: <short_commit>}
  check: {
    id: <check_id>, name: test, node_id: CR_kwDO<check_id>, head_sha: <head_sha>, external_id: "", url: <api>/check-runs/<check_id>,
    html_url: <web>/runs/<check_id>, details_url: "https://ci.example.com", <<: <progress>, started_at: <started>, completed_at,
    output: {title, summary, text, annotations_count: 0, annotations_url: <api>/check-runs/<check_id>/annotations},
    check_suite: <short_suite>, app: <app>, pull_requests: [<pull_link>]}
  workflow: {
    id: 88000001, node_id: W_kwDOL68IAc4FPsYB, name: CI, path: .github/workflows/ci.yml, state: active, created_at: <long_ago>,
    updated_at: <long_ago>, url: <api>/actions/workflows/88000001, html_url: <web>/blob/main/.github/workflows/ci.yml,
    badge_url: <web>/workflows/CI/badge.svg}
  run_url: <api>/actions/runs/<run_id>
  workflow_run: {
    id: <run_id>, name: CI, node_id: WFR_<node>, head_branch: <branch>, head_sha: <head_sha>, path: .github/workflows/ci.yml,
    display_title: <title>, run_number: 214, event: pull_request, <<: <progress>, workflow_id: 88000001, check_suite_id: <suite_id>,
    check_suite_node_id: CS_kwDO<suite_id>, url: <run_url>, html_url: <web>/actions/runs/<run_id>, pull_requests: [<pull_link>],
    created_at: <started>, updated_at: <iso>, actor: <author>, run_attempt: 1, run_started_at: <started>, triggering_actor: <author>,
    jobs_url: <run_url>/jobs, logs_url: <run_url>/logs, check_suite_url: <api>/check-suites/<suite_id>,
    artifacts_url: <run_url>/artifacts, cancel_url: <run_url>/cancel, rerun_url: <run_url>/rerun, previous_attempt_url,
    workflow_url: <api>/actions/workflows/88000001, head_commit: <short_commit>, repository: <short_repository>,
    head_repository: <short_repository>}
  job: {
    id: <check_id>, run_id: <run_id>, workflow_name: CI, head_branch: <branch>, run_url: <run_url>, run_attempt: 1,
    node_id: CR_kwDO<check_id>, head_sha: <head_sha>, url: <api>/actions/jobs/<check_id>,
    html_url: <web>/actions/runs/<run_id>/job/<check_id>, <<: <progress>, created_at: <started>, started_at: <started>, completed_at,
    name: test, steps: [], check_run_url: <api>/check-runs/<check_id>, labels: [ubuntu-latest], runner_id, runner_name,
    runner_group_id, runner_group_name}
  release: {
    url: <api>/releases/<release_id>, assets_url: <api>/releases/<release_id>/assets,
    upload_url: "https://uploads.github.com/repos/example/shop/releases/<release_id>/assets{?name,label}",
    html_url: <web>/releases/tag/v1.4.0, id: <release_id>, author: <author>, node_id: RE_<node>, tag_name: v1.4.0,
    target_commitish: main, name: v1.4.0, draft: false, prerelease: false, created_at: <began>, published_at: <iso>, assets: [],
    tarball_url: <api>/tarball/v1.4.0, zipball_url: <api>/zipball/v1.4.0, body: The basket is kept after signing in.}

events:
  push:
    repository: {created_at: 1709544600, pushed_at: <unix>} # numbers, in this event alone
    payload: {
      ref: refs/heads/main, before: <base_sha>, after: <head_sha>, created: false, deleted: false, forced: false, base_ref,
      compare: <web>/compare/<base_sha>...<head_sha>, commits: [<commit>], head_commit: <commit>,
      pusher: {name: example-author, email: author@example.com}}
  ping:
    hook_id: <number 9>
    body: {installation: <omit>}
    headers: {X-GitHub-Hook-Installation-Target-ID: 800000001, X-GitHub-Hook-Installation-Target-Type: repository}
    payload:
      zen: A sample is worth a page of prose.
      hook_id: <hook_id>
      hook: {
        type: Repository, id: <hook_id>, name: web, active: true, events: [push, pull_request],
        config: {content_type: json, insecure_ssl: "0", url: "https://hooks.example.com/github"}, updated_at: <iso>, created_at: <iso>,
        url: <api>/hooks/<hook_id>, ping_url: <api>/hooks/<hook_id>/pings, deliveries_url: <api>/hooks/<hook_id>/deliveries}
  create: {payload: {ref: <branch>, ref_type: branch, master_branch: main, description: A shop that sells tea, pusher_type: user}}
  delete: {payload: {ref: <branch>, ref_type: branch, pusher_type: user}}

  pull_request.*: {payload: {number: <n>, pull_request: <pull>}}
  pull_request.opened: {}
  pull_request.synchronize: {before_sha: <hex 40>, payload: {before: <before_sha>, after: <head_sha>}, pull: {commits: 2}}
  pull_request.edited: {payload: {changes: {title: {from: Keep the basket}}}}
  pull_request.labeled: {payload: {label: <label>}, pull: {labels: [<label>]}}
  pull_request.ready_for_review: {}
  pull_request.review_requested: {payload: {requested_reviewer: <reviewer>}, pull: {requested_reviewers: [<reviewer>]}}
  pull_request.closed:
    pull: {state: closed, closed_at: <iso>, merged: true, merged_at: <iso>, merged_by: <author>, merge_commit_sha: <hex 40>}
  pull_request.reopened: {}
  pull_request_review.*: {payload: {review: <review>, pull_request: <short_pull>}, sender: <reviewer>}
  pull_request_review.submitted: {}
  pull_request_review_comment.*: {payload: {comment: <review_comment>, pull_request: <short_pull>}, sender: <reviewer>}
  pull_request_review_comment.created: {}

  issues.*: {payload: {issue: <issue>}}
  issues.opened: {}
  issues.edited: {payload: {changes: {title: {from: Basket bug}}}}
  issues.labeled: {payload: {label: <label>}, issue: {labels: [<label>]}}
  issues.assigned: {payload: {assignee: <reviewer>}, issue: {assignee: <reviewer>, assignees: [<reviewer>]}}
  issues.closed: {issue: {state: closed, closed_at: <iso>, state_reason: completed}}
  issues.reopened: {issue: {state_reason: reopened}}
  issue_comment.*: {payload: {issue: <issue>, comment: <comment>}, issue: {comments: 1}}
  issue_comment.created: {}
  issue_comment.edited: {payload: {changes: {body: {from: It also happens.}}}}
  issue_comment.deleted: {}

  check_run.*: {payload: {check_run: <check>}}
  check_run.created: {}
  check_run.completed: {progress: &passed {status: completed, conclusion: success}, check: {completed_at: <iso>}}
  check_suite.*: {payload: {check_suite: <suite>}}
  check_suite.requested: {suite: {latest_check_runs_count: 0}}
  check_suite.completed: {progress: *passed}
  workflow_run.*: {payload: {workflow_run: <workflow_run>, workflow: <workflow>}}
  workflow_run.requested: {}
  workflow_run.completed: {progress: *passed}
  workflow_job.*: {payload: {workflow_job: <job>}}
  workflow_job.queued: {}
  workflow_job.completed:
    progress: *passed
    job: {
      completed_at: <iso>, runner_id: 4, runner_name: runner-4, runner_group_id: 1, runner_group_name: Default,
      steps: [{name: Run the tests, <<: <progress>, number: 1, started_at: <started>, completed_at: <iso>}]}

  release.*: {payload: {release: <release>}}
  release.created: {}
  release.published: {}
  star.*: {payload: {starred_at: <iso>}, repository: {stargazers_count: <number 6>}}
  star.created: {}
  star.deleted: {payload: {starred_at}}

scenarios:
  pull-request:
    about: A pull request fails a check, is fixed and merged
    steps:
      - {type: pull_request.opened}
      - {type: check_run.created, keep: {started: <iso>}}
      - {type: check_run.completed, once: {progress: {conclusion: failure}}}
      - {type: pull_request.review_requested}
      - {type: pull_request_review.submitted, once: {review: {state: changes_requested, body: The test for an empty basket fails.}}}
      - type: issue_comment.created # a comment on a pull request comes as one on an issue with its number
        keep: {pull: {comments: 1}}
        once:
          comment: {body: A fix is on its way., html_url: "<web>/pull/<n>#issuecomment-<comment_id>"}
          issue: {
            title: <title>, node_id: PR_<node>, html_url: <web>/pull/<n>, draft: false,
            pull_request: {url: <api>/pulls/<n>, html_url: <web>/pull/<n>, diff_url: <web>/pull/<n>.diff, patch_url: <web>/pull/<n>.patch, merged_at}}
      - {type: pull_request.synchronize, keep: {before_sha: <head_sha>, head_sha: <hex 40>, pull: {commits: 2, additions: 31}}}
      - {type: check_run.created, keep: {started: <iso>, check_id: <number 11>, suite_id: <number 11>}}
      - {type: check_run.completed}
      - {type: pull_request_review.submitted, keep: {review_id: <number 10>}}
      - {type: pull_request.closed}
