package config

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"hookloupe/capture"
	"hookloupe/capture/source"
	"hookloupe/verify"
)

// Sources returns what --from and --register name, and marks the endpoints that they feed.
// The addresses of brokers are returned as they are.
func (s *Settings) Sources(endpoints []capture.Endpoint) (sources []source.Source, brokers []string, err error) {
	dotenv := s.dotenvFiles()
	open := func(v setting, address string, open func(string, source.Options) (source.Source, error)) error {
		opened, err := open(address, source.Options{Endpoints: endpoints, Key: dotenv.first, FromFoundConfig: s.onlyFound(v)})
		if err != nil {
			return fmt.Errorf("%s: %w", v.where, err)
		}
		if slices.ContainsFunc(sources, func(other source.Source) bool { return strings.EqualFold(other.Name(), opened.Name()) }) {
			return fmt.Errorf("%s: %s is given twice; keep one, since --register also fetches", v.where, opened.Name())
		}
		sources = append(sources, opened)
		return nil
	}
	for _, address := range s.From {
		if source.IsServer(address) {
			if err := open(s.fromSetting, address, source.Follow); err != nil {
				return nil, nil, err
			}
		} else if !source.IsProvider(address) {
			brokers = append(brokers, address)
		} else if err := open(s.fromSetting, address, source.Fetch); err != nil {
			return nil, nil, err
		}
	}
	for _, address := range s.registerSetting.values {
		if err := open(s.registerSetting, address, source.Register); err != nil {
			return nil, nil, err
		}
	}
	return sources, brokers, nil
}

// onlyFound reports whether a setting is from a config file that the user did not name.
func (s *Settings) onlyFound(v setting) bool {
	return !s.namedFile && !sets(s.environment, v.name) && !sets(s.flags, v.name)
}

// first returns the first of the variables that is set, in the environment or else in a dotenv file.
func (f *dotenvFiles) first(variables ...string) (verify.Secret, error) {
	for _, name := range variables {
		if value := os.Getenv(name); strings.TrimSpace(value) != "" {
			return verify.Secret{Source: name, Value: value}, nil
		}
	}
	for _, name := range variables {
		value, path, err := f.lookup(name)
		if err != nil && !errors.Is(err, errNotSet) {
			return verify.Secret{}, err
		}
		if strings.TrimSpace(value) != "" {
			return verify.Secret{Source: name + " in " + path, Value: value}, nil
		}
	}
	return verify.Secret{}, fmt.Errorf("it needs a key; set %s, in the environment or in .env", strings.Join(variables, " or "))
}
