// Every number that steers measuring, with its reason. Times are in seconds. Each group names the
// script in benchmarks/ that shows what a change to it does. The error rates, which are promises
// and not tuning, are in judge/evidence.hpp.
#pragma once

#include <cstddef>

namespace tare {

/// The fewest launches that give an interval, and all that most cases take.
inline constexpr std::size_t usual_launches = 8;

/// A change by this factor is plain: noise seldom makes a launch look like that.
inline constexpr double plain_ratio = 1.5;

}  // namespace tare

namespace tare::tuning {

// How the time is shared: pairs.py on a large program, and verdicts.py.

/// The default time limit is the first, or the second for each case if that is more. Patience ends
/// most commands far sooner, so these only bound cases that take seconds for each launch. The
/// nightly profile has the first for each program.
inline constexpr double least_time_limit = 1200;
inline constexpr double time_limit_of_a_case = 1;

/// An undecided case is given up once it has had both this much time and so many launches.
inline constexpr double patience = 2;
inline constexpr std::size_t patient_launches = 24;
/// That time is the case's share of this, if that is more. So a lone command is not given up early.
inline constexpr double shared_patience = 12;
/// One that looks slower has so many times that time, and more launches. An alarm takes about three
/// times the launches that clearing takes.
inline constexpr double suspect_patience = 4;
inline constexpr std::size_t suspect_launches = 64;
/// It also gets its time so many times as fast as the others, and faster still once it would fail
/// the command.
inline constexpr double suspect_weight = 8;
inline constexpr double alarm_weight = 32;
/// By then, an undecided case lies at its limit.
inline constexpr std::size_t most_launches = 400;
/// A gain is worth confirming if it looks so many times as large as the threshold.
inline constexpr double clear_gain = 1.5;

/// A launch takes the cases that are up to so many times as far from their turn as its first.
inline constexpr double launch_breadth = 2;
/// It also takes more cases until they outweigh the program's start so many times.
inline constexpr double starts_outweighed = 10;
/// Otherwise it ends after about this long, so that what it showed can steer the next.
inline constexpr double longest_launch = 2;
/// A case is slow if one launch of it takes longer than this.
inline constexpr double slow_launch = 0.5;
/// The most that a launch spends on running earlier cases, unless its method is to run them all.
inline constexpr double company_seconds = 0.02;
/// So many launches of a comparison run at once, unless the user gives --jobs. Much of their time
/// is set-up, and both sides of a pair meet the other launch alike.
inline constexpr std::size_t default_jobs = 2;
/// From one launch of a program to its next. When few cases are left a launch takes milliseconds,
/// and one burst of noise could otherwise cover enough of them for an alarm. Both sides of a
/// comparison meet the same noise, and need less.
inline constexpr double launch_spacing = 0.1;
inline constexpr double paired_launch_spacing = 0.02;

// Cases that a change does not touch: pairs.py.

/// Finding them may take this share of the time limit.
inline constexpr double share_for_rehearsal = 0.25;
/// Such a case measures differently if so many launches all lie beyond its threshold and beyond
/// this ratio, on one side. Telling smaller effects from noise would cost more than knowing them is
/// worth.
inline constexpr std::size_t screening_launches = 5;
inline constexpr double least_for_layout = 1.1;
/// Where both sides are the same bytes, the proof is seldom at fault. The screens of all such cases
/// share so much time, which goes to the quickest.
inline constexpr double screens_of_identical = 8;
/// The place of its code explains no larger ratio than this.
inline constexpr double most_for_layout = 2;

// The method check: hard_cases.py for suites, and pairs.py for other programs.

/// Unless the user gives --window, a cost counts if it comes once in so long. A run without the
/// nightly profile must be quick, and has the second.
inline constexpr double full_window = 0.1;
inline constexpr double short_window = 0.02;
/// The pace is only a guess, and a window must not come out short. Nor must a long loop, for which
/// Google Benchmark aims an eighth lower.
inline constexpr double window_margin = 1.15;
inline constexpr double long_loop_margin = 1.35;
/// A window is asked for in parts, so that two can take turns, and so that one can end early if its
/// slow calls are very slow.
inline constexpr int window_parts = 32;
/// About what a case takes in an ordinary run of a Google Benchmark program, which reports the
/// first loop that is longer than the second.
inline constexpr double full_loop = 0.8;
inline constexpr double least_ordinary_loop = 0.5;
/// A long loop takes the first, and its share of the second among the program's cases, if that is
/// more than a window.
inline constexpr double least_long_loop = 0.03;
inline constexpr double shared_long_loops = 1;

/// Brief and long samples disagree beyond this ratio. It is a third of the 25% that must be seen,
/// which leaves the rest for noise.
inline constexpr double least_disagreement = 1.08;
/// Or beyond so many median deviations of the brief samples, which is three standard ones.
inline constexpr double deviations_tolerated = 4.5;
/// Or beyond this share of the change. A large change varies with the load, and its verdict does
/// not.
inline constexpr double change_tolerated = 0.3;
/// Two times that were taken apart can differ by the first ratio, and under load by the second.
inline constexpr double drift = 1.25;
inline constexpr double widest_drift = 2;
/// A case gets a longer method once so many more long samples disagree in one way than do not, or
/// once it has had so many without settling.
inline constexpr int doubting_lead = 3;
inline constexpr int most_long_samples = 12;
/// A case needs this lead of windows that agree, if they are shorter than full ones or it has no
/// base.
inline constexpr int agreeing_short_windows = 2;

// Costs that the typical launch or the typical call does not show: hidden_costs.py.

/// A comparison makes so many launches of a case. They then include a slow one 97 times in 100, if
/// three in ten are slow.
inline constexpr std::size_t launches_for_odd_ones = 10;
/// Launches that are far slower keep a case undecided while they are more than this share.
inline constexpr double least_share_of_odd_ones = 0.05;
/// A first call counts if it takes so much longer than the others, and than the other side's.
inline constexpr double slow_first_call = 0.02;
/// The allocator's thresholds matter to a call that allocates so many bytes.
inline constexpr double large_allocations = 64 << 10;
/// With fewer iterations, a loop that holds its last result would seem to keep memory.
inline constexpr double iterations_for_kept_memory = 8;

// A suite's slices: verdicts.py and default_run.py.

/// Short, so that both arms meet the same noise. A slice of a comparison starts warm.
inline constexpr double slice = 100e-6;
inline constexpr double paired_slice = 50e-6;
/// Waking a GPU or a pool of threads takes up to a tenth of this.
inline constexpr double wide_slice = 2e-3;
/// The time for one launch's pairs of slices, and their greatest number. Both double for a case
/// that the usual launches left undecided. A starred variant has a tight budget.
inline constexpr double overhead_seconds = 4e-3;
inline constexpr double starred_overhead_seconds = 24e-3;
inline constexpr std::size_t overhead_pairs = 24;
/// Two processes differ by where their memory lies, which more pairs in one launch cannot average
/// out. So a comparison takes fewer pairs than a run, and more launches.
inline constexpr double change_seconds = 20e-3;
inline constexpr std::size_t change_pairs = 12;
/// Longer calls outgrow the shared cache too, so warming it changes nothing.
inline constexpr double longest_lead_in = 5e-3;
/// Workers that slept or were stopped can take milliseconds to find their cores.
inline constexpr double longest_threaded_lead_in = 0.1;
/// A shorter call is mostly the loop around it.
inline constexpr double shortest_steady_call = 5e-9;
/// A first guess at the pace is the better of two slices, unless one takes longer than this.
inline constexpr double longest_second_try = 0.1;
/// A launch looks for the peak of memory in up to so many calls, which take about this long in all.
/// A case with longer calls looks in two launches only, unless its memory varies.
inline constexpr double peak_calls = 8;
inline constexpr double slow_peak_call = 20e-3;

// Noticing threads: numerics.py.

/// Other threads that do less than this share of the first one's work only keep house.
inline constexpr double least_share_of_threads = 0.05;
/// A suite's variant is watched for so long.
inline constexpr double thread_probe = 1e-3;
/// Within less CPU time than the first, a call counts as no longer than the second. So a twentieth
/// of that on other threads is always noticed, however long the call waited for a core.
inline constexpr double short_probe = 20e-3;
inline constexpr double longest_probed_call = 500e-6;
/// A program that reads the clocks of its own threads errs by up to so much.
inline constexpr double reading_threads = 50e-6;

// A Google Benchmark program's loops: verdicts.py and pairs.py.

/// Enough to average the interrupts. Much of the noise is from the layout, which takes launches.
inline constexpr double brief_loop = 5e-3;
/// A case with a slow set-up gets loops of up to half its length, and up to this. They add little
/// to a launch, and their precision saves launches.
inline constexpr double longest_brief_loop = 20e-3;
/// Beyond this, a set-up is worth waking a second core for.
inline constexpr double slow_set_up = 1e-3;
/// A first iteration that takes so much longer than the next is kept out of the timed loop.
inline constexpr double slow_start = 200e-6;
/// It must also take so many times as long, or the second if that would cost the case a warm-up.
inline constexpr double slow_start_ratio = 1.1;
inline constexpr double costly_slow_start_ratio = 3;
/// After so many spoilt launches in a row, a case is taken as it comes.
inline constexpr int most_spoilt = 3;
/// A loop that is paused for most of its time is cut to so many times the length of any other.
inline constexpr double most_for_pauses = 4;
/// Manual time that exceeds its loop's by this ratio is not read from the system's clocks.
inline constexpr double most_manual_share = 1.1;
/// A case's first launch only shows its habits.
inline constexpr double first_loop = 500e-6;
/// A loop has so many turns, of a length within these bounds. Short turns let both sides meet the
/// same noise, and long ones leave the caches more as an ordinary run has them. In a virtual
/// machine, the signal that ends a turn also adds some 15 us to it.
inline constexpr double turns_of_a_loop = 400;
inline constexpr double shortest_turn = 400e-6;
inline constexpr double longest_turn = 2e-3;
/// Each turn begins with the other side's data in the caches. That costs two builds of one case
/// alike, but not a case and its reference. So their turns hold so many calls, within a bound.
inline constexpr double calls_of_a_turn = 2;
inline constexpr double longest_turn_against_reference = 20e-3;
/// Handing the core over and back adds up to so much to a turn.
inline constexpr double turn_overrun = 60e-6;
/// Two long loops that run at once swap their cores so many times, since cores differ in speed.
inline constexpr double swaps_of_cores = 12;
/// Both sides make the same calls, unless that takes one of them so many times longer.
inline constexpr double most_for_equal_counts = 4;
/// A set-up or an iteration beyond this is not repeated without need.
inline constexpr double costly_loop = 0.015;
/// In whole launches the two sides meet different noise. It only adds time, so the best of some
/// short repetitions is steadier than the mean of a long one. A costly case is not repeated.
inline constexpr double whole_repetition = 250e-6;
inline constexpr int whole_repetitions = 6;
inline constexpr double costly_whole_launch = 0.05;

// Whole runs of any harness: harnesses.py.

/// Where its framework can be told, the cases of a launch take as long on its two sides as its
/// start does, each within these bounds.
inline constexpr double harness_case = 10e-3;
inline constexpr double longest_harness_case = 0.2;
/// pytest takes longer to write a short round's time than to run it.
inline constexpr double pytest_rounds = 200;
/// For each of the ways in which nvbench measures a state.
inline constexpr double nvbench_measurement = 0.1;
/// The run that finds Catch2's benchmarks takes so many samples of each, after a warm-up that lasts
/// no longer than this. Later runs take at least the last number, unless that makes them slow.
inline constexpr int first_catch2_samples = 4;
inline constexpr double catch2_warm_up = 10e-3;
inline constexpr int few_catch2_samples = 20;
/// Two jobs have four runs in memory.
inline constexpr double most_bytes_for_two_jobs = 256e6;
/// A case that waits for less, or has less done by other threads, may still take turns.
inline constexpr double least_against_turns = 200e-6;
/// One burst of load can spoil a short run, so its pauses are longer: about so long in all.
inline constexpr double pauses_of_a_trial = 0.25;
inline constexpr double longest_pause_in_turns = 20;
/// They make a clock that runs on read at least 3 or 4 times as much, and make a deadline come
/// early. Noise seldom reaches these ratios.
inline constexpr double most_in_a_trial = 2.2;
inline constexpr double least_in_a_trial = 0.55;

}  // namespace tare::tuning
