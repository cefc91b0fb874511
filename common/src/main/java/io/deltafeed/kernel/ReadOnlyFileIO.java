package io.deltafeed.kernel;

import io.delta.kernel.defaults.engine.fileio.FileIO;
import io.delta.kernel.defaults.engine.fileio.InputFile;
import io.delta.kernel.defaults.engine.fileio.OutputFile;
import io.delta.kernel.defaults.engine.fileio.SeekableInputStream;
import io.delta.kernel.utils.CloseableIterator;
import io.delta.kernel.utils.FileStatus;
import io.deltafeed.storage.Location;
import io.deltafeed.storage.TableFiles;
import java.util.Optional;
import java.util.function.Function;

/**
 * Lets Kernel read the files that it is handed, and nothing else. Its paths are mere labels that {@code locate} turns
 * into locations, so its own parsing of paths can neither change nor escape them.
 */
record ReadOnlyFileIO(TableFiles files, Function<String, Location> locate) implements FileIO {
    @Override
    public InputFile newInputFile(String path, long fileSize) {
        Location location = locate.apply(path);
        return new InputFile() {
            @Override
            public long length() {
                return fileSize;
            }

            @Override
            public String path() {
                return path;
            }

            @Override
            public SeekableInputStream newStream() {
                return new RangedInput(files, location);
            }
        };
    }

    @Override
    public Optional<String> getConf(String key) {
        return Optional.empty();
    }

    @Override
    public String resolvePath(String path) {
        return path;
    }

    @Override
    public CloseableIterator<FileStatus> listFrom(String path) {
        throw new UnsupportedOperationException();
    }

    @Override
    public FileStatus getFileStatus(String path) {
        throw new UnsupportedOperationException();
    }

    @Override
    public boolean mkdirs(String path) {
        throw new UnsupportedOperationException();
    }

    @Override
    public OutputFile newOutputFile(String path) {
        throw new UnsupportedOperationException();
    }

    @Override
    public boolean delete(String path) {
        throw new UnsupportedOperationException();
    }

    @Override
    public void copyFileAtomically(String source, String target, boolean overwrite) {
        throw new UnsupportedOperationException();
    }
}
