<?xml version="1.0" encoding="UTF-8"?>
<Catch2TestRun name="t"><TestCase name="a"><Section name="s"><BenchmarkResults name="b" samples="100"><mean value="1.5e+03"/><standardDeviation value="20"/></BenchmarkResults></Section><OverallResult success="true"/></TestCase>
<TestCase name="c"><Expression success="false" line="3"><Original>x</Original><Exception>y</Exception></Expression><OverallResult success="false"/></TestCase></Catch2TestRun>
