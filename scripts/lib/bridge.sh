# Sourced by build-bridge and test-bridge, after common.sh: their downloads, which tests/bridge/pom.xml pins.
# shellcheck shell=bash disable=SC2154 # common.sh sets root, cache and target_dir

jars=$cache/bridge
# shellcheck disable=SC2034 # for the scripts that source this
{
  sources=$root/src/android/bridge/java
  classes=$target_dir/bridge/classes
  # These runs are too short for the optimising compiler to pay.
  brief_jvm=(-XX:TieredStopAtLevel=1 -XX:+UseSerialGC)
}

# fetch SET [GOAL]: fills $jars/SET, once.
fetch() {
  need mvn "Debian: apt install maven."
  once "$jars/$1" "$(cksum <"$root/tests/bridge/pom.xml")" run_maven "$jars/$1" "${2:-copy@$1}"
}

# Each set has a repository of its own, so that several can download at once and no jar is kept twice.
run_maven() {
  MAVEN_OPTS="${MAVEN_OPTS:-} -XX:+UseSerialGC" mvn --quiet --batch-mode --strict-checksums \
    --file "$root/tests/bridge/pom.xml" -Dmaven.repo.local="$1/repository" -DoutputDirectory="$1" \
    "org.apache.maven.plugins:maven-dependency-plugin:$2"
  rm -rf "$1/repository"
}
