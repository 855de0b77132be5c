#!/bin/sh
# Usage: deb.sh FOLDER VERSION LAZY_LIBRARY...
# Packs what is installed in FOLDER/debian/ptrace, and writes the package beside FOLDER.
set -eu
umask 022

if ! command -v dpkg-shlibdeps >/dev/null; then
    echo "make deb needs dpkg-shlibdeps: install dpkg-dev" >&2
    exit 1
fi
if ! name=${DEBFULLNAME:-$(git config user.name)} || ! email=${DEBEMAIL:-$(git config user.email)}; then
    echo "A package needs a maintainer: set git's user.name and user.email, or DEBFULLNAME and DEBEMAIL" >&2
    exit 1
fi

folder=$1 version=$2
shift 2
SOURCE_DATE_EPOCH=${SOURCE_DATE_EPOCH:-$(git log -1 --format=%ct 2>/dev/null || date -r Makefile +%s)}
export SOURCE_DATE_EPOCH
architecture=$(dpkg-architecture -t"$($CC -dumpmachine | sed 's/-pc-\|-unknown-/-/')" -qDEB_HOST_ARCH 2>/dev/null)
strip=$($CC -print-prog-name=strip)
cd "$folder"
root=debian/ptrace
docs=$root/usr/share/doc/ptrace

# dpkg-shlibdeps cannot see the libraries that are loaded when first needed.
recommends=
for library in "$@"; do
    case $library in
    libbpf) package=libbpf1 ;;
    libdebuginfod) package="libdebuginfod1 | libdebuginfod1t64" ;;
    libpfm) package=libpfm4 ;;
    libsqlite3) package=libsqlite3-0 ;;
    *) echo "$0 does not know the package of $library" >&2 && exit 1 ;;
    esac
    recommends="${recommends:+$recommends, }$package"
done

"$strip" --remove-section=.comment $root/usr/bin/ptrace
gzip -9n $root/usr/share/man/man1/ptrace.1
gzip -9n >$docs/changelog.gz <<END
ptrace ($version) unstable; urgency=medium

  * See CHANGELOG.md.

 -- $name <$email>  $(date -uR -d "@$SOURCE_DATE_EPOCH")
END

mkdir $root/DEBIAN
printf 'Source: ptrace\n\nPackage: ptrace\nArchitecture: any\n' >debian/control
depends=$(dpkg-shlibdeps --warnings=0 -O $root/usr/bin/ptrace)
(cd $root && find usr -type f -print0 | LC_ALL=C sort -z | xargs -0 md5sum >DEBIAN/md5sums)
grep -v ': $' >$root/DEBIAN/control <<END
Package: ptrace
Version: $version
Architecture: $architecture
Maintainer: $name <$email>
Installed-Size: $(du -sk --apparent-size $root/usr | cut -f1)
Depends: ${depends#shlibs:Depends=}
Recommends: $recommends
Section: devel
Priority: optional
Description: scriptable Linux trace processor
 ptrace records and reads perf.data and trace.dat, and hands each event to
 bundled reports, Lua scripts and C plugins, all in one pass.
 .
 The package includes the headers for building plugins.
END

package=ptrace_${version}_$architecture.deb
dpkg-deb --root-owner-group --build $root "../$package" >/dev/null
echo "Wrote $(dirname "$folder")/$package"
