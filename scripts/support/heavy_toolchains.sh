# shellcheck shell=bash disable=SC2154
# What tests/toolchains runs, with the packages that its projects need offline. Sourced after test_tools.sh.

HEAVY_TOOLCHAINS=(gradle=9.3 maven=3.9 cargo-nextest=0.9 cargo-llvm-cov=0.8 uv=0.12 poetry=2.5 tox=4)
WHEELS=(pytest==8.4.2 pytest-cov==7.0.0 pytest-xdist==3.8.0 pytest-rerunfailures==16.1 setuptools==80.9.0)
JACOCO=org.jacoco:jacoco-maven-plugin:0.8.14

# Both tools fetch what runs a test only once there is a test to run.
warm_jvm_caches() { # FOLDER
  local project=$1/project
  rm -rf "$project"
  mkdir -p "$project"/src/{main,test}/java
  cp "$root"/tests/tools/jvm/* "$project"
  cd "$project" || exit
  echo 'class A {}' >src/main/java/A.java
  echo 'class ATest { @org.junit.jupiter.api.Test void a() { new A(); } }' >src/test/java/ATest.java
  echo 'apply plugin: "jacoco"' >>build.gradle
  mvn --batch-mode --quiet "-Dmaven.repo.local=$1/m2/repository" "$JACOCO:prepare-agent" test "$JACOCO:report" &&
    gradle --quiet --no-daemon --gradle-user-home "$1/gradle" test jacocoTestReport &&
    echo 'public class ATest { @org.testng.annotations.Test public void a() {} }' >src/test/java/ATest.java &&
    mvn --batch-mode --quiet "-Dmaven.repo.local=$1/m2/repository" --file testng.pom.xml test
}

install_heavy_toolchains() { # FOLDER PACKAGE...
  [[ ! -e $1/installed ]] || return 0
  install_from_conda "$1/conda" "${@:2}" || return
  say "Fetching the packages of the Java and Python test projects into $1."
  PATH=$PATH:$1/conda/bin
  /usr/bin/python3 -m venv "$1/pip" && "$1/pip/bin/pip" download --quiet --dest "$1/wheels" "${WHEELS[@]}" >&2 &&
    (warm_jvm_caches "$1") >&2 && touch "$1/installed"
}

# Prints the folder, and fails where it cannot be filled. Coverage needs the LLVM tools of rustc's own version.
heavy_toolchains() {
  local folder packages
  packages=("${HEAVY_TOOLCHAINS[@]}" "llvm-tools=$(rustc -vV | sed -n 's/^LLVM version: \([0-9]*\).*/\1/p')")
  folder=$cache/heavy-$(cat "$root"/tests/tools/jvm/* - <<<"${packages[*]} ${WHEELS[*]} $JACOCO" | sha256sum | cut -c1-12)
  mkdir -p "$folder"
  # A lock of its own, so that other test runs do not wait for it.
  [[ -e $folder/installed ]] ||
    { has micromamba && cache=$folder with_install_lock install_heavy_toolchains "$folder" "${packages[@]}"; } || return
  echo "$folder"
}
