"""A revision's private copy, from repositories as people keep them."""

import shutil

from repository import RepositoryTest, build_with


class Checkouts(RepositoryTest):
    build = build_with("cat data")

    def test_git_describes_the_copy_as_it_does_the_checkout(self):
        self.build = build_with("git describe --dirty")
        for object_format in ("sha1", "sha256"):
            self.folder = self.new_repository(object_format, f"--object-format={object_format}")
            self.commit({"data": "1"})
            self.git("tag", "--annotate", "--message=One", "v1")
            self.commit({"data": "2"})
            self.git("worktree", "add", "--detach", self.home / f"{object_format} tree")
            for folder in (self.folder, self.home / f"{object_format} tree"):
                self.folder = folder
                described = self.git("describe")
                self.assertEqual(self.measured("."), described)
                self.write({"data": "3"})
                before = self.snapshot()
                self.assertEqual(self.measured("HEAD", "--rebuild"), described)
                self.assertEqual(self.measured("."), described + "-dirty")
                self.assertEqual(self.snapshot(), before)

    def test_links_in_the_place_of_folders_are_never_followed_to_remove_or_write(self):
        self.build = build_with("cat folder/data")
        self.commit({"folder/data": "text"})
        self.write({"elsewhere/data": "other"}, self.home)
        for change, expected in (
            ("true", "text"),
            ("mv folder real && ln -s real folder", "text"),
            ('ln -sfn "$PWD/real" folder', "text"),
            ('ln -sfn "$HOME/elsewhere" folder', "other"),
            ("git add --all", "other"),
            ("rm folder && git reset --hard && echo more >folder/more", "text"),
        ):
            self.shell(change)
            before = self.snapshot()
            self.assertEqual(self.measured("."), expected)
            self.assertEqual(self.snapshot(), before)
            self.assertEqual(
                [file.read_text() for file in self.home.glob("elsewhere/*")], ["other"]
            )

        # Nor one that the build has made.
        self.build += ' && rm -r folder && ln -s "$HOME/elsewhere" folder'
        self.write({"elsewhere/more": "other"}, self.home)
        for change in ("true", "rm folder/more"):
            self.shell(change)
            self.assertEqual(self.measured("."), "text")
        self.assertEqual({file.read_text() for file in self.home.glob("elsewhere/*")}, {"other"})
        self.assertTrue((self.home / "elsewhere/more").exists())

    def test_a_hook_in_a_subfolder_and_a_revision_that_is_named_by_its_message(self):
        self.commit({"data": "top", "sub/data": "sub"})
        hook = {"GIT_DIR": str(self.folder / ".git")}
        self.folder /= "sub"
        self.assertEqual(self.measured(":/A change", env=hook), "sub")
        self.build = "false"
        self.assertIn("it ran in sub/", self.refusal("main"))

    def test_a_shallow_clone_builds_what_it_has_and_says_how_to_get_the_rest(self):
        self.build = build_with("echo $(cat data)$(git rev-list --count HEAD)")
        first = self.commit({"data": "old"})
        self.git("branch", "other")
        self.commit({"data": "new"})
        self.clone("--depth=1")
        self.assertEqual(self.measured("HEAD"), "new1")
        self.follow_advice(self.refusal(first))
        self.assertEqual(self.measured(first), "old1")
        self.assertIn("origin/other does", self.refusal("other"))

    def without_the_remote(self, revision, expected):
        """The advice must leave the user's clone with all that is needed."""
        before, away = self.snapshot(), self.home / "away"
        self.assertEqual(self.measured(revision), expected)
        self.assertEqual(self.snapshot(), before)
        shutil.rmtree(self.home / ".cache")
        self.remote.rename(away)
        message = self.refusal(revision)
        away.rename(self.remote)
        self.follow_advice(message)
        self.remote.rename(away)
        self.assertEqual(self.measured(revision), expected)
        away.rename(self.remote)
        return message

    def test_a_partial_clone(self):
        for left_out in ("blob:none", "tree:0"):
            self.folder = self.new_repository(left_out.replace(":", " "))
            first = self.commit({"data": f"old{left_out[0]}"})
            self.commit({"data": "new"})
            self.clone(f"--filter={left_out}")
            self.assertIn("partial clone", self.without_the_remote(first, f"old{left_out[0]}"))
            shutil.rmtree(self.folder)

    def commit_lfs_files(self):
        self.git("lfs", "install")
        self.git("lfs", "track", "data")
        first = self.commit({"data": "old"})
        self.commit({"data": "new"})
        return first

    def test_lfs_files(self):
        first = self.commit_lfs_files()
        self.assertEqual([self.measured(one) for one in (first, ".")], ["old", "new"])
        shutil.rmtree(self.home / ".cache")
        self.clone()
        self.assertIn("Git LFS", self.without_the_remote(first, "old"))

    def test_lfs_files_that_the_user_left_out_stay_out_until_they_are_fetched(self):
        self.build = build_with("head -c 7 data")
        first = self.commit_lfs_files()
        self.env["GIT_LFS_SKIP_SMUDGE"] = "1"
        self.clone()
        self.assertEqual(self.measured(first), "version")
        self.follow_advice(self.said)
        self.assertEqual(self.measured(first), "old")

    def add_nested_submodules(self):
        """On a branch. Returns its two commits, which differ in the innermost submodule."""
        self.build = build_with(
            "cat 'a lib/inner/data' && git -C 'a lib/inner' describe --tags >&2"
        )
        inner, outer = self.new_repository("inner"), self.new_repository("outer")
        self.commit({})
        self.git("switch", "--create", "topic")
        commits = []
        for text in ("old", "new"):
            self.commit({"data": text}, inner)
            self.git("tag", text, at=inner)
            for parent, url, path in (
                (outer, "../inner", "inner"),
                (self.folder, "../outer", "a lib"),
            ):
                if not commits:
                    self.git("submodule", "add", "--name", f"the.{path}", url, path, at=parent)
                self.git("pull", "--tags", "origin", "main", at=parent / path)
                commit = self.commit({}, parent)
            commits.append(commit)
        return commits

    def test_nested_submodules_that_only_the_head_has(self):
        old, new = self.add_nested_submodules()
        self.clone("--branch=main")
        self.remote = self.home / "outer"
        self.assertIn("submodule a lib", self.without_the_remote(old, "old"))
        self.assertEqual(self.git("branch", "--show-current"), "main")
        self.assertEqual(self.measured(new), "new")

    def test_submodules_come_from_the_users_copies_even_if_their_folders_are_gone(self):
        old, new = self.add_nested_submodules()
        self.clone("--recurse-submodules")
        for name in ("inner", "outer"):
            shutil.rmtree(self.home / name)
        self.assertEqual([self.measured(one) for one in (old, ".")], ["old", "new"])
        self.git("checkout", "old", at=self.folder / "a lib/inner")
        self.build = "git submodule update --init --recursive && " + self.build
        self.assertEqual([self.measured(one) for one in (new, ".")], ["new", "old"])
        self.git("submodule", "update", "--recursive")
        self.git("switch", "--recurse-submodules", "main")
        self.assertEqual(self.measured(new), "new")

    def test_a_submodule_that_the_user_left_empty_stays_so_until_it_is_fetched(self):
        self.add_nested_submodules()
        self.clone()
        for revision in ("HEAD", "."):
            self.assertRegex(self.refusal(revision), "No such file.*a lib is empty")
        self.build = build_with("cat 'a lib/inner/data' || echo plain")
        self.assertEqual([self.measured(one) for one in ("HEAD", ".")], ["plain"] * 2)
        optional, self.build = (
            self.build,
            "git submodule update --init --recursive && " + self.build,
        )
        for revision in ("HEAD", ".", "."):
            self.assertEqual(self.measured(revision), "new")
            self.assertNotRegex(self.said, "is empty|from nothing")
        self.build = optional
        self.assertEqual((self.measured("HEAD"), self.built), ("plain", False))
        self.follow_advice(self.said)
        self.assertEqual([self.measured(one) for one in ("HEAD", ".")], ["new"] * 2)

    def test_no_password_reaches_the_cache(self):
        self.build = build_with("git config remote.origin.url")
        self.commit({})
        self.git("remote", "add", "origin", "https://someone:hunter2@host.invalid/project")
        self.git("config", "http.extraheader", "Authorization: hunter2")
        for revision in ("HEAD", "."):
            self.assertEqual(self.measured(revision), "https://host.invalid/project")
        self.shell("! grep -r hunter2 .cache", at=self.home)
